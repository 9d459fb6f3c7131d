#include "analysis/graph/report.h"

#include <algorithm>

namespace tensorglass {

DeviceIndex GraphReport::DeviceNamed(std::string_view name) {
  auto device = std::ranges::find(devices, name, &DeviceReport::name);
  if (device == devices.end()) device = devices.insert(device, {std::string(name)});
  return static_cast<DeviceIndex>(device - devices.begin());
}

}  // namespace tensorglass
