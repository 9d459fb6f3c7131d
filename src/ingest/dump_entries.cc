#include "ingest/dump_entries.h"

#include <algorithm>

#include "base/text.h"
#include "formats/debug/capture_file.h"
#include "formats/debug/tfdbg_names.h"

namespace tensorglass {
namespace {

bool IsV1Entry(const FolderEntry& entry) { return entry.name.starts_with(tfdbg::kV1Prefix); }

bool IsV2File(const FolderEntry& entry) {
  return entry.type == FileType::kRegular && entry.name.starts_with(tfdbg::kV2Prefix);
}

bool IsCapture(const FolderEntry& entry) {
  return entry.type == FileType::kRegular && entry.name.ends_with(kCaptureEnding) &&
         !entry.name.starts_with('.');
}

bool IsNamedLikeRun(const FolderEntry& entry) {
  return entry.type == FileType::kFolder && tfdbg::IsRunFolderName(entry.name);
}

// A name alone must not hide someone's event files, so one of the folders is looked into.
void TakeRunFolders(const std::string& folder, std::vector<FolderEntry>& listing, DumpEntries& dumps) {
  const FolderEntry* oldest = nullptr;
  for (const FolderEntry& entry : listing) {
    if (IsNamedLikeRun(entry) && (oldest == nullptr || entry.name < oldest->name)) oldest = &entry;
  }
  if (oldest == nullptr) return;
  const auto inside = ListFolder(JoinPath(folder, oldest->name)).value_or(std::vector<FolderEntry>());
  dumps.is_doubtful = inside.empty();
  if (!dumps.is_doubtful && std::ranges::none_of(inside, IsV1Entry)) return;
  dumps.has_tfdbg_v1 = true;
  std::erase_if(listing, IsNamedLikeRun);
}

}  // namespace

DumpEntries TakeDumpEntries(const std::string& folder, std::vector<FolderEntry>& listing) {
  DumpEntries dumps;
  dumps.has_tfdbg_v1 = std::erase_if(listing, IsV1Entry) > 0;
  dumps.has_tfdbg_v2 = std::erase_if(listing, IsV2File) > 0;
  TakeRunFolders(folder, listing, dumps);
  for (const FolderEntry& entry : listing) {
    if (IsCapture(entry)) dumps.captures.push_back(entry.name);
  }
  std::erase_if(listing, IsCapture);
  std::ranges::sort(dumps.captures, NaturalLess);
  return dumps;
}

DumpEntries ClassifyDumpFile(std::string_view name) {
  DumpEntries dumps;
  if (name.ends_with(kCaptureEnding)) {
    dumps.captures.emplace_back(name);
  } else {
    dumps.has_tfdbg_v2 = name.starts_with(tfdbg::kV2Prefix);
  }
  return dumps;
}

}  // namespace tensorglass
