#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/hash.h"
#include "base/machine.h"
#include "formats/debug/tfdbg.h"
#include "formats/debug/tfdbg_v1_run.h"

namespace tensorglass {
namespace tfdbg::v1 {
namespace {

using SharedDumpedRun = std::shared_ptr<const DumpedRun>;

class V1Dump final : public Dump {
 public:
  explicit V1Dump(std::vector<SharedDumpedRun> runs) : runs_(std::move(runs)) {
    index_.kind = DumpKind::kTfdbgV1;
    index_.framework = "TensorFlow";
    StringMap<uint32_t> op_ids;
    for (const SharedDumpedRun& run : runs_) Append(*run, op_ids);
    DescribeContents();
    DescribeDamage();
  }

  const std::vector<SharedDumpedRun>& runs() const { return runs_; }

  const DumpIndex& index() const override { return index_; }

  Result<TensorFacts> Facts(TensorId tensor) const override {
    const auto [run, first] = RunOf(tensor);
    const Watch& watch = BestWatch(run.watches[tensor - first]);
    Result<TensorFacts> facts = ReadFacts(run.folder, watch);
    // One bad file must not spoil a list of tensors.
    return facts ? std::move(*facts) : TensorFacts{.no_value = Explain(run, watch, facts.error())};
  }

  Result<DenseTensor> Value(TensorId tensor) const override {
    const auto [run, first] = RunOf(tensor);
    const Watch& watch = BestWatch(run.watches[tensor - first]);
    Result<Result<DenseTensor>> value = ReadValue(run.folder, watch);
    if (!value) return Failure(Explain(run, watch, value.error()));
    return std::move(*value);
  }

  std::vector<OpInput> Inputs(TensorId tensor) const override {
    const auto [run, first] = RunOf(tensor);
    return run.links.Of(tensor, index_, first);
  }

  void FindInputIds(TensorId tensor, std::vector<TensorId>& ids) const override {
    const auto [run, first] = RunOf(tensor);
    run.links.FindIds(tensor, ids, first);
  }

  std::vector<StackFrame> Stack(TensorId /*tensor*/) const override { return {}; }
  const std::vector<std::string>* Source(std::string_view /*file*/) const override { return nullptr; }

 private:
  static const Watch& BestWatch(const std::vector<Watch>& watches) {
    const auto value = std::ranges::find(watches, DebugOp::kIdentity, &Watch::op);
    return value != watches.end() ? *value : watches.front();
  }

  static std::string Explain(const DumpedRun& run, const Watch& watch, const std::string& cause) {
    return fmt::format("The file {} is of no use: {}. Wait if it is being written, or else copy it again.",
                       EscapeInvalidUtf8(JoinPath(run.folder, watch.files.front())), cause);
  }

  std::pair<const DumpedRun&, TensorId> RunOf(TensorId tensor) const {
    const auto run = static_cast<size_t>(std::ranges::upper_bound(firsts_, tensor) - firsts_.begin()) - 1;
    return {*runs_[run], firsts_[run]};
  }

  void Append(const DumpedRun& run, StringMap<uint32_t>& op_ids) {
    std::vector<uint32_t> ids;
    ids.reserve(run.ops.size());
    for (const DumpedOp& op : run.ops) {
      const auto [entry, is_new] = op_ids.try_emplace(fmt::format("{}\n{}\n{}", op.name, op.type, op.device),
                                                      static_cast<uint32_t>(index_.ops.size()));
      if (is_new) index_.ops.push_back(op);
      ids.push_back(entry->second);
    }
    const auto first = static_cast<TensorId>(index_.tensors.size());
    firsts_.push_back(first);
    for (const DumpedTensor& tensor : run.tensors)
      index_.tensors.push_back({ids[tensor.op], tensor.slot, tensor.flaws});
    for (const DumpedStep& step : run.steps) {
      index_.steps.push_back(
          {std::ssize(index_.steps), step.label, step.wall_time, first + step.begin, first + step.end});
    }
  }

  void DescribeContents() {
    std::vector<std::string_view> debug_ops;
    for (size_t op = 0; op < kDebugOpNames.size(); ++op) {
      if (std::ranges::any_of(runs_, [&](const auto& run) { return run->has_debug_op[op]; }))
        debug_ops.push_back(kDebugOpNames[op]);
    }
    std::ranges::sort(debug_ops);
    index_.mode = fmt::format("{}", fmt::join(debug_ops, ", "));

    index_.notes.emplace_back(
        "A tfdbg v1 dump holds no stacks or source files. Find an op in the code by its name.");
    if (index_.mode == kDebugOpNames[static_cast<size_t>(DebugOp::kNanCount)]) {
      index_.notes.emplace_back(
          "DebugNanCount does not see Inf, so a tensor without NaN counts as not measured. Watch with "
          "DebugNumericSummary to see both.");
    }
    if (std::ranges::any_of(runs_, [](const auto& run) { return run->lacks_graph; })) {
      index_.notes.emplace_back(
          "Some ops are in none of the dump's graphs, so their types and inputs are not known. Copy the "
          "_tfdbg_graph_ files along with the tensors.");
    }
  }

  void DescribeDamage() {
    constexpr size_t kMostListed = 5;
    constexpr std::string_view kFix =
        "The other files were read. If the dump is a copy, copy it again; otherwise the job was killed, or "
        "the "
        "disk was full.";
    std::vector<const UnreadFile*> damaged;
    for (const SharedDumpedRun& run : runs_) {
      index_.findings.insert(index_.findings.end(), run->findings.begin(), run->findings.end());
      for (const UnreadFile& file : run->damaged) damaged.push_back(&file);
    }
    for (size_t i = 0; i < damaged.size() && i < kMostListed; ++i) {
      std::string message = fmt::format("Skipped this file of a tfdbg dump: {}.", damaged[i]->cause);
      if (i + 1 == kMostListed && damaged.size() > kMostListed)
        message += fmt::format(" Skipped {} too.", CountOf(damaged.size() - kMostListed, "more file"));
      index_.findings.push_back(
          {problems::kDamagedDump, damaged[i]->path, std::move(message), std::string(kFix)});
    }
  }

  std::vector<SharedDumpedRun> runs_;
  std::vector<TensorId> firsts_;  // Of each run.
  DumpIndex index_;
};

// Files are written one after another, so only the newest can be growing.
uint64_t StampOfGrowingRun(const std::string& folder) {
  constexpr size_t kMostLookedAt = 32;
  RunListing listing = ListRun(folder);
  uint64_t stamp = listing.tensors.size();
  for (const SeenPath& seen : listing.folders) stamp += CombineHashes(0, seen.status.changed_ns);
  const auto add = [&](const auto& file) { stamp += StampOf(JoinPath(folder, file.path)); };
  std::ranges::sort(listing.tensors, std::greater(), &TensorFile::time);
  for (size_t i = 0; i < listing.tensors.size() && i < kMostLookedAt; ++i) add(listing.tensors[i]);
  std::ranges::for_each(listing.partitions, add);
  if (!listing.calls.empty()) add(listing.calls.back());
  return stamp;
}

}  // namespace
}  // namespace tfdbg::v1

Result<std::shared_ptr<const Dump>> OpenTfdbgV1(const std::string& folder, const Dump* earlier) {
  using namespace tfdbg::v1;
  const IoResult<std::vector<std::string>> folders = ListRunFolders(folder);
  if (!folders) {
    const Finding finding = DescribeIoError(folder, folders.error());
    return Failure(fmt::format("{}: {} {}", EscapeInvalidUtf8(folder), finding.message, finding.fix));
  }
  if (folders->empty()) {
    return Failure(fmt::format("{} holds no tfdbg runs. Name the folder that the wrapper or hook was given.",
                               EscapeInvalidUtf8(folder)));
  }

  StringMap<SharedDumpedRun> known;
  if (const auto* dump = dynamic_cast<const V1Dump*>(earlier)) {
    for (const SharedDumpedRun& run : dump->runs()) known.emplace(run->folder, run);
  }
  std::vector<SharedDumpedRun> runs(folders->size());
  ThreadPool pool(AvailableCores());
  pool.ParallelFor(runs.size(), [&](size_t i) {
    const auto old = known.find((*folders)[i]);
    const bool is_current = old != known.end() && old->second->IsCurrent();
    runs[i] = is_current ? old->second : std::make_shared<const DumpedRun>(ReadRun((*folders)[i], pool));
  });
  return std::make_shared<const V1Dump>(std::move(runs));
}

uint64_t StampOfTfdbgV1(const std::string& folder) {
  const auto runs = tfdbg::v1::ListRunFolders(folder).value_or(std::vector<std::string>());
  uint64_t stamp = 0;
  for (const std::string& run : runs) stamp = CombineHashes(stamp, StampOf(run));
  return runs.empty() ? 0 : CombineHashes(stamp, tfdbg::v1::StampOfGrowingRun(runs.back()));
}

}  // namespace tensorglass
