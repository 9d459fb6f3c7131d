#include "writer/event_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "base/machine.h"
#include "formats/event_encoder.h"
#include "storage/local_files.h"

namespace tensorglass {
namespace {

std::string NextFileName(double wall_time) {
  static std::atomic<unsigned> counter = 0;
  return fmt::format("events.out.tfevents.{:010}.{}.{}.{}", static_cast<int64_t>(wall_time), HostName(),
                     getpid(), counter++);
}

tl::unexpected<std::string> CannotWrite(const std::string& path, std::error_code error) {
  return Failure(
      fmt::format("Cannot write {}: {}. Check the free space and permissions, or choose another folder.",
                  path, error.message()));
}

}  // namespace

Result<std::unique_ptr<EventWriter>> EventWriter::Create(const std::string& folder, double wall_time) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return CannotWrite(folder, error);
  while (true) {
    std::string path = JoinPath(folder, NextFileName(wall_time));
    Descriptor descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    // Containers that share a folder can have the same host name and process id.
    if (!descriptor.valid() && errno == EEXIST) continue;
    if (!descriptor.valid()) return CannotWrite(path, LastIoError().value());

    std::unique_ptr<EventWriter> writer(new EventWriter(std::move(path), std::move(descriptor)));
    AppendVersionRecord(writer->buffer_, wall_time);
    if (const Result<void> flushed = writer->Flush(); !flushed) return Failure(flushed.error());
    return writer;
  }
}

EventWriter::EventWriter(std::string path, Descriptor descriptor)
    : path_(std::move(path)), descriptor_(std::move(descriptor)) {}

EventWriter::~EventWriter() { std::ignore = Flush(); }

void EventWriter::AddScalar(std::string_view tag, float value, int64_t step, double wall_time) {
  const std::scoped_lock lock(mutex_);
  AppendScalarRecord(buffer_, wall_time, step, tag, value);
}

void EventWriter::AddGraph(std::string_view graph_def, double wall_time) {
  const std::scoped_lock lock(mutex_);
  AppendGraphRecord(buffer_, wall_time, graph_def);
}

void EventWriter::AddRunMetadata(std::string_view tag, std::string_view run_metadata, int64_t step,
                                 double wall_time) {
  const std::scoped_lock lock(mutex_);
  AppendRunMetadataRecord(buffer_, wall_time, step, tag, run_metadata);
}

void EventWriter::MarkRestart(int64_t step, double wall_time) {
  const std::scoped_lock lock(mutex_);
  AppendSessionStartRecord(buffer_, wall_time, step);
}

Result<void> EventWriter::Flush() {
  const std::scoped_lock lock(mutex_);
  while (!buffer_.empty()) {
    const ssize_t written = write(descriptor_.get(), buffer_.data(), buffer_.size());
    if (written < 0 && errno != EINTR) return CannotWrite(path_, LastIoError().value());
    if (written > 0) buffer_.erase(0, written);
  }
  return {};
}

}  // namespace tensorglass
