// The lines that TensorFlow prints under log_device_placement, amid any other output:
//   a: (Const): /job:localhost/replica:0/task:0/device:CPU:0
//   2019-01-01 00:00:00.0: I tensorflow/core/common_runtime/placer.cc:54] a: (Const)/job:localhost/...
#pragma once

#include <string>
#include <vector>

#include "storage/byte_source.h"

namespace tensorglass {

struct LoggedPlacement {
  std::string node;
  std::string op;
  std::string device;
};

// In the order of the log. A node can come more than once, since one process can make many graphs.
IoResult<std::vector<LoggedPlacement>> ReadPlacementLog(const ByteSource& source);

}  // namespace tensorglass
