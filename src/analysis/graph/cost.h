#pragma once

namespace tensorglass {

// Means over several steps make these fractions.
struct Cost {
  double micros = 0;
  double bytes = 0;  // Allocated.
  double count = 0;  // Executions.

  void Add(const Cost& other, double weight = 1) {
    micros += weight * other.micros;
    bytes += weight * other.bytes;
    count += weight * other.count;
  }
};

}  // namespace tensorglass
