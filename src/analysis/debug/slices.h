// Parts of a tensor's values. A failure names the cause and the fix.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/result.h"
#include "model/summaries.h"

namespace tensorglass::debug {

// Of a tensor of real numbers. A position counts its elements in row-major order.
size_t ElementCount(const DenseTensor& tensor);
double ElementAt(const DenseTensor& tensor, size_t position);
std::vector<int64_t> IndexAt(const std::vector<int64_t>& shape, size_t position);

// As NumPy indexes with integers, ranges and "...": "[0, 1:8:2]", with or without the brackets. Empty for
// all.
Result<DenseTensor> Slice(const DenseTensor& tensor, std::string_view slice);

// Its figures, a histogram, and its cells as a matrix of at most the given size. docs/api.md has the keys.
Result<nlohmann::json> DescribeValues(const DenseTensor& tensor, std::string_view slice, size_t most_rows,
                                      size_t most_columns);

// A type that NumPy lacks, such as bfloat16, becomes float32.
DenseTensor ToNumpyType(DenseTensor tensor);
// Such as "<f4", for a type that NumPy has.
std::string NumpyTypeCode(int64_t dtype);
std::string EncodeNpy(const DenseTensor& tensor);

}  // namespace tensorglass::debug
