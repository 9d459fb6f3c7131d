#include "formats/debug/tfdbg_links.h"

namespace tensorglass::tfdbg {

InputLinks::Link InputLinks::Unrecorded(const std::string& name) {
  const auto [entry, is_new] = named_.try_emplace(name, kFirstName + static_cast<Link>(names_.size()));
  if (is_new) names_.push_back(name);
  return entry->second;
}

std::vector<OpInput> InputLinks::Of(TensorId tensor, const DumpIndex& index, TensorId first) const {
  std::vector<OpInput> inputs;
  for (const Link link : At(tensor - first)) {
    if (!IsRecorded(link)) {
      inputs.push_back({names_[link - kFirstName], std::nullopt});
      continue;
    }
    const TensorId id = first + link;
    const DumpedTensor& input = index.tensors[id];
    inputs.push_back({index.ops[input.op].name + ':' + std::to_string(input.slot), id});
  }
  return inputs;
}

void InputLinks::FindIds(TensorId tensor, std::vector<TensorId>& ids, TensorId first) const {
  ids.clear();
  for (const Link link : At(tensor - first)) {
    if (IsRecorded(link)) ids.push_back(first + link);
  }
}

std::span<const InputLinks::Link> InputLinks::At(size_t position) const {
  const size_t begin = position == 0 ? 0 : ends_[position - 1];
  return std::span(links_).subspan(begin, ends_[position] - begin);
}

}  // namespace tensorglass::tfdbg
