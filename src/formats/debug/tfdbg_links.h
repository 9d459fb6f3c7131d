#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "model/dump.h"

namespace tensorglass::tfdbg {

// The inputs of a sequence of tensors, in four bytes each.
class InputLinks {
 public:
  // An earlier tensor's position, or what `Unrecorded` gave.
  using Link = uint32_t;

  Link Unrecorded(const std::string& name);
  static bool IsRecorded(Link link) { return link < kFirstName; }

  // To the tensor that the next call of `EndTensor` ends.
  void Add(Link link) { links_.push_back(link); }
  void EndTensor() { ends_.push_back(static_cast<uint32_t>(links_.size())); }

  // The sequence begins at `first` in the index.
  std::vector<OpInput> Of(TensorId tensor, const DumpIndex& index, TensorId first = 0) const;
  void FindIds(TensorId tensor, std::vector<TensorId>& ids, TensorId first = 0) const;

 private:
  static constexpr Link kFirstName = Link{1} << 31;

  std::span<const Link> At(size_t position) const;

  std::vector<Link> links_;
  std::vector<uint32_t> ends_;
  std::vector<std::string> names_;
  StringMap<Link> named_;
};

}  // namespace tensorglass::tfdbg
