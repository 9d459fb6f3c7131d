#pragma once

#include <string>
#include <string_view>

namespace tensorglass {

// A TensorFlow device name, or the part of one that a request gives. A part that is left open is empty.
struct DeviceName {
  std::string job;
  std::string replica;
  std::string task;
  std::string type;
  std::string index;

  // Takes the old spellings too, such as "/gpu:0". Ignores what it does not know.
  static DeviceName Parse(std::string_view text);

  std::string ToString() const;
  std::string TaskName() const;

  // Whether `actual` has each of these parts that this name gives.
  bool AllowsTask(const DeviceName& actual) const;
  bool AllowsDevice(const DeviceName& actual) const;
  bool Allows(const DeviceName& actual) const { return AllowsTask(actual) && AllowsDevice(actual); }

  bool IsDistributed() const { return !job.empty() && job != "localhost"; }
  bool IsWorker() const { return IsDistributed() && job != "ps"; }
};

}  // namespace tensorglass
