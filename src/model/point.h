#pragma once

#include <cstdint>

namespace tensorglass {

// One logged scalar. Any of the doubles may be NaN or infinite.
struct Point {
  int64_t step;
  double wall_time;  // Unix seconds.
  double value;
};

}  // namespace tensorglass
