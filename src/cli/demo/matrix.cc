#include "cli/demo/matrix.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorglass::demo {
namespace {

void AddScaled(std::span<float> sum, std::span<const float> added, float scale) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += scale * added[i];
}

}  // namespace

Matrix OneNumber(float value) {
  Matrix scalar(1, 1);
  scalar.values[0] = value;
  return scalar;
}

Matrix Transpose(const Matrix& matrix) {
  Matrix turned(matrix.columns, matrix.rows);
  for (size_t i = 0; i < matrix.rows; ++i) {
    for (size_t j = 0; j < matrix.columns; ++j) turned.Row(j)[i] = matrix.Row(i)[j];
  }
  return turned;
}

Matrix MatMul(const Matrix& left, const Matrix& right) {
  Matrix product(left.rows, right.columns);
  for (size_t i = 0; i < left.rows; ++i) {
    for (size_t k = 0; k < left.columns; ++k) AddScaled(product.Row(i), right.Row(k), left.Row(i)[k]);
  }
  return product;
}

Matrix AddToRows(Matrix matrix, const Matrix& row) {
  for (size_t i = 0; i < matrix.rows; ++i) AddScaled(matrix.Row(i), row.values, 1);
  return matrix;
}

Matrix SumRows(const Matrix& matrix) {
  Matrix sum(1, matrix.columns);
  for (size_t i = 0; i < matrix.rows; ++i) AddScaled(sum.values, matrix.Row(i), 1);
  return sum;
}

Matrix Relu(Matrix matrix) {
  for (float& value : matrix.values) value = std::max(value, 0.0F);
  return matrix;
}

Matrix ReluGradient(Matrix gradient, const Matrix& output) {
  for (size_t i = 0; i < gradient.values.size(); ++i)
    gradient.values[i] = output.values[i] <= 0 ? 0 : gradient.values[i];
  return gradient;
}

// It cannot overflow, but a logit that is some 104 below its row's largest gets a chance of exactly zero.
Matrix Softmax(Matrix logits) {
  for (size_t i = 0; i < logits.rows; ++i) {
    const float largest = std::ranges::max(logits.Row(i));
    float total = 0;
    for (float& value : logits.Row(i)) total += value = std::exp(value - largest);
    for (float& value : logits.Row(i)) value /= total;
  }
  return logits;
}

Matrix SoftmaxGradient(Matrix gradient, const Matrix& output) {
  for (size_t i = 0; i < gradient.rows; ++i) {
    const std::span<float> row = gradient.Row(i);
    const float mean = std::inner_product(row.begin(), row.end(), output.Row(i).begin(), 0.0F);
    for (size_t j = 0; j < row.size(); ++j) row[j] = (row[j] - mean) * output.Row(i)[j];
  }
  return gradient;
}

Matrix Log(Matrix matrix) {
  for (float& value : matrix.values) value = std::log(value);
  return matrix;
}

Matrix Multiply(Matrix left, const Matrix& right) {
  for (size_t i = 0; i < left.values.size(); ++i) left.values[i] *= right.values[i];
  return left;
}

Matrix Divide(Matrix left, const Matrix& right) {
  for (size_t i = 0; i < left.values.size(); ++i) left.values[i] /= right.values[i];
  return left;
}

Matrix Scale(Matrix matrix, float factor) {
  for (float& value : matrix.values) value *= factor;
  return matrix;
}

float Sum(const Matrix& matrix) { return std::accumulate(matrix.values.begin(), matrix.values.end(), 0.0F); }

float SumOfSquares(const Matrix& matrix) {
  return std::inner_product(matrix.values.begin(), matrix.values.end(), matrix.values.begin(), 0.0F);
}

}  // namespace tensorglass::demo
