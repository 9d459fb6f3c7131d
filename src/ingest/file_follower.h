#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ingest/range_scanner.h"
#include "storage/files.h"
#include "store/run.h"

namespace tensorglass {

class Index;

// Keeps up with one event file as it grows, is repaired, replaced or deleted. It holds no descriptor between
// refreshes, so there can be more files than descriptors. For one thread at a time.
class FileFollower {
 public:
  // Uses the process's index, if it has one.
  explicit FileFollower(std::string path);
  // With an index, it starts from what that knows of the file, and adds what it reads. Giving the file's
  // real path spares looking it up.
  FileFollower(std::string path, std::shared_ptr<Index> index, std::string real_path = {});
  FileFollower(FileFollower&&) noexcept;
  FileFollower& operator=(FileFollower&&) noexcept;
  ~FileFollower();

  // What the file holds now; null if it is gone. The pointer stays the same while nothing changes.
  std::shared_ptr<const EventFile> Refresh(RangeScanner& scanner,
                                           const RangeScanner::OnProgress& on_progress);

  // Of the file as last read, if it was.
  std::optional<FileIdentity> identity() const;

  // Whether this file begins with all that has been read of the other, judged by the other's last record.
  bool Contains(const FileFollower& other) const;

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace tensorglass
