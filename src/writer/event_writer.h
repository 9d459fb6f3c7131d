#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/result.h"
#include "storage/descriptor.h"

namespace tensorglass {

// Writes a new event file, which TensorBoard reads too. Thread-safe.
class EventWriter {
 public:
  // Makes the folder if need be, and never opens a file that exists. `wall_time` goes into the file's name.
  static Result<std::unique_ptr<EventWriter>> Create(const std::string& folder, double wall_time);

  // Flushes, but cannot report a failure: call Flush first to learn of one.
  ~EventWriter();

  // These only buffer.
  void AddScalar(std::string_view tag, float value, int64_t step, double wall_time);
  void AddGraph(std::string_view graph_def, double wall_time);
  void AddRunMetadata(std::string_view tag, std::string_view run_metadata, int64_t step, double wall_time);
  // Declares the run's earlier points at `step` or later superseded.
  void MarkRestart(int64_t step, double wall_time);

  // After a failure the unwritten bytes stay buffered, so a later call can finish the record.
  Result<void> Flush();

  const std::string& path() const { return path_; }

 private:
  EventWriter(std::string path, Descriptor descriptor);

  const std::string path_;
  const Descriptor descriptor_;
  std::mutex mutex_;
  std::string buffer_;
};

}  // namespace tensorglass
