// The least that loading can cost: reads every byte of a folder's files on all cores, and checks both
// checksums of every record. Prints the number of records.
//   floor LOGDIR
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/machine.h"
#include "formats/record.h"
#include "formats/record_reader.h"

namespace {

using tensorglass::kRecordHeaderSize;
using tensorglass::kRecordOverhead;
using tensorglass::PayloadIsIntact;
using tensorglass::PayloadLength;

constexpr uint64_t kPartSize = uint64_t{16} << 20;
// It must hold the longest record.
constexpr size_t kReadSize = size_t{256} << 10;

struct Part {
  std::string path;
  uint64_t begin;
  uint64_t end;
};

[[noreturn]] void Fail(const Part& part) {
  std::fprintf(stderr, "%s is unreadable or damaged, or has a very long record\n", part.path.c_str());
  std::_Exit(1);
}

// Those that start in the part. The workloads have no record inside a payload, so any header is one.
uint64_t CheckRecords(const Part& part, std::vector<char>& memory) {
  const int file = open(part.path.c_str(), O_RDONLY | O_CLOEXEC);
  uint64_t records = 0;
  for (uint64_t offset = part.begin; offset < part.end;) {
    char* const buffer = tensorglass::AlignedLike(offset, memory.data());
    const ssize_t count = pread(file, buffer, kReadSize, static_cast<off_t>(offset));
    if (count < 0) Fail(part);
    const auto size = static_cast<size_t>(count);
    const size_t stop = std::min<uint64_t>(size - std::min(size, kRecordOverhead - 1), part.end - offset);
    size_t at = 0;
    while (offset == part.begin && at < stop && !PayloadLength(&buffer[at])) ++at;
    while (at < stop) {
      const std::optional<size_t> length = PayloadLength(&buffer[at]);
      if (!length) Fail(part);
      if (at + kRecordOverhead + *length > size) break;
      if (!PayloadIsIntact({&buffer[at + kRecordHeaderSize], *length})) Fail(part);
      at += kRecordOverhead + *length;
      ++records;
    }
    if (at == 0) Fail(part);
    offset += at;
  }
  close(file);
  return records;
}

std::vector<Part> PartsIn(const char* folder) {
  std::vector<Part> parts;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    const uint64_t size = entry.file_size();
    const uint64_t count = size / kPartSize + 1;
    for (uint64_t i = 0; i < count; ++i)
      parts.push_back({entry.path(), size * i / count, size * (i + 1) / count});
  }
  return parts;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that reports a missing folder.
  if (argc != 2) {
    std::fputs("usage: floor LOGDIR\n", stderr);
    return 2;
  }
  const std::vector<Part> parts = PartsIn(argv[1]);
  std::atomic<size_t> next = 0;
  std::atomic<uint64_t> records = 0;
  std::vector<std::thread> threads(tensorglass::AvailableCores());
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      std::vector<char> memory(kReadSize + tensorglass::kCacheLine);
      for (size_t i = next++; i < parts.size(); i = next++) records += CheckRecords(parts[i], memory);
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::puts(std::to_string(records).c_str());
}
