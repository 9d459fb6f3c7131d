#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tensorglass::demo {

struct Matrix {
  Matrix(size_t row_count, size_t column_count)
      : rows(row_count), columns(column_count), values(row_count * column_count) {}

  std::span<float> Row(size_t row) { return std::span(values).subspan(row * columns, columns); }
  std::span<const float> Row(size_t row) const { return std::span(values).subspan(row * columns, columns); }

  size_t rows;
  size_t columns;
  std::vector<float> values;
};

Matrix OneNumber(float value);
Matrix Transpose(const Matrix& matrix);
Matrix MatMul(const Matrix& left, const Matrix& right);
Matrix AddToRows(Matrix matrix, const Matrix& row);
Matrix SumRows(const Matrix& matrix);
Matrix Relu(Matrix matrix);
Matrix ReluGradient(Matrix gradient, const Matrix& output);
Matrix Softmax(Matrix logits);
Matrix SoftmaxGradient(Matrix gradient, const Matrix& output);
Matrix Log(Matrix matrix);
Matrix Multiply(Matrix left, const Matrix& right);
Matrix Divide(Matrix left, const Matrix& right);
Matrix Scale(Matrix matrix, float factor);
float Sum(const Matrix& matrix);
float SumOfSquares(const Matrix& matrix);

}  // namespace tensorglass::demo
