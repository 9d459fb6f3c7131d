#pragma once

#include <memory>
#include <string_view>

#include "writer/output_file.h"
#include "writer/warnings.h"
#include "writer/write_queue.h"

namespace tensorglass {

// The records of one run, on their way to its file. It is flushed when the process exits, and in the child
// of a fork it starts afresh, with a file of its own and none of the parent's waiting records.
class EventStream {
 public:
  EventStream(OutputFile::Settings settings, size_t capacity, std::shared_ptr<Warnings> warnings);
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  ~EventStream();

  // Makes the file now rather than with the first record. Only before any other call.
  IoResult<void> Open();

  void Append(std::string_view records);
  bool Flush();
  bool Close();

  // Whether the stream came from the parent of this process, or is to be treated so.
  bool is_inherited() const { return is_inherited_; }
  // A forked worker often ends by _exit or by a signal, so there each call waits for its write.
  void MarkInherited() { is_inherited_ = waits_for_writes_ = true; }

  bool waits_for_writes() const { return waits_for_writes_; }
  // Only before other threads use the stream.
  void set_waits_for_writes(bool waits) { waits_for_writes_ = waits; }

  // For a process that is about to end without running its exit handlers.
  static void FlushAll();

 private:
  void StartQueue(OutputFile::Settings settings);
  static void RestartAllInChild();

  const OutputFile::Settings settings_;
  const size_t capacity_;
  const std::shared_ptr<Warnings> warnings_;
  std::shared_ptr<OutputFile> file_;
  std::shared_ptr<WriteQueue> queue_;
  bool is_inherited_ = false;
  bool waits_for_writes_ = false;
};

}  // namespace tensorglass
