#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tensorglass {

// What 32 bytes must be, in the bits of a mask.
struct MaskedBytes {
  static constexpr size_t kSize = 32;

  std::array<char, kSize> pattern{};
  std::array<char, kSize> mask{};
};

// Places at equal distances. They come in fours, which a processor can check side by side.
struct Strided {
  static constexpr size_t kGroup = 4;

  Strided operator+(size_t bytes) const { return {first + bytes, stride, count}; }
  Strided operator-(size_t bytes) const { return {first - bytes, stride, count}; }
  const char* operator[](size_t i) const { return first + i * stride; }

  const char* first;
  size_t stride;
  size_t count;  // A multiple of kGroup.
};

// Gathers comparisons in a vector, so that many cost one branch.
class Differences {
 public:
  [[gnu::always_inline]] void Add(const MaskedBytes& expected, const char* bytes) {
    Vector changed{};
    AddChanges(expected, bytes, changed);
    AddMasked(expected, changed);
  }

  [[gnu::always_inline]] void Add(const MaskedBytes& expected, Strided places) {
    Vector changed{};
    for (size_t group = 0; group < places.count; group += Strided::kGroup) {
      for (size_t i = 0; i < Strided::kGroup; ++i) AddChanges(expected, places[group + i], changed);
    }
    AddMasked(expected, changed);
  }

  [[gnu::always_inline]] bool any() const {
    using Half = uint64_t __attribute__((vector_size(16)));
    const Half half = Half{bits_[0], bits_[1]} | Half{bits_[2], bits_[3]};
    return (half[0] | half[1]) != 0;
  }

 private:
  using Vector = uint64_t __attribute__((vector_size(MaskedBytes::kSize)));

  [[gnu::always_inline]] static void AddChanges(const MaskedBytes& expected, const char* bytes,
                                                Vector& changed) {
    Vector found;
    Vector pattern;
    std::memcpy(&found, bytes, sizeof found);
    std::memcpy(&pattern, expected.pattern.data(), sizeof pattern);
    changed |= found ^ pattern;
  }

  [[gnu::always_inline]] void AddMasked(const MaskedBytes& expected, const Vector& changed) {
    Vector mask;
    std::memcpy(&mask, expected.mask.data(), sizeof mask);
    bits_ |= changed & mask;
  }

  Vector bits_{};
};

}  // namespace tensorglass
