#include "model/device_name.h"

#include "base/text.h"

namespace tensorglass {
namespace {

std::string Given(std::string_view part) { return std::string(part == "*" ? "" : part); }

std::string Part(std::string_view key, const std::string& value) {
  return value.empty() ? "" : std::string(key) + value;
}

bool Fits(const std::string& wanted, const std::string& actual) {
  return wanted.empty() || actual.empty() || wanted == actual;
}

}  // namespace

DeviceName DeviceName::Parse(std::string_view text) {
  DeviceName name;
  while (!text.empty()) {
    std::string_view value = TakeUntil(text, '/');
    std::string_view key = TakeUntil(value, ':');
    const bool is_device = key == "device";
    if (is_device) key = TakeUntil(value, ':');
    if (key == "cpu") key = "CPU";
    if (key == "gpu") key = "GPU";

    if (is_device || key == "CPU" || key == "GPU" || key == "TPU") {
      name.type = Given(key);
      name.index = Given(value);
    } else if (key == "job") {
      name.job = Given(value);
    } else if (key == "replica") {
      name.replica = Given(value);
    } else if (key == "task") {
      name.task = Given(value);
    }
  }
  return name;
}

std::string DeviceName::ToString() const {
  return TaskName() + (type.empty() ? "" : "/device:" + type + ":" + (index.empty() ? "*" : index));
}

std::string DeviceName::TaskName() const {
  return Part("/job:", job) + Part("/replica:", replica) + Part("/task:", task);
}

bool DeviceName::AllowsTask(const DeviceName& actual) const {
  return Fits(job, actual.job) && Fits(replica, actual.replica) && Fits(task, actual.task);
}

bool DeviceName::AllowsDevice(const DeviceName& actual) const {
  return Fits(type, actual.type) && Fits(index, actual.index);
}

}  // namespace tensorglass
