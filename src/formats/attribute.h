// TensorFlow's AttrValue and TensorShapeProto, as text for people. Malformed input throws
// protozero::exception.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tensorglass {

std::string DescribeAttribute(std::string_view attr_value);

// "?×28×28", "scalar", or empty if the rank is unknown.
std::string DescribeShape(std::string_view shape);

// Quoted, with unprintable bytes escaped, and cut short if long.
std::string DescribeBytes(std::string_view bytes);

// Each gives nothing if the attribute is of another kind. A single value counts as a list of one.
std::vector<std::string_view> AttributeStrings(std::string_view attr_value);
std::vector<std::string> AttributeShapes(std::string_view attr_value);
std::vector<std::string_view> AttributeFunctions(std::string_view attr_value);

// The length of an attribute that is a list of types.
size_t CountAttributeTypes(std::string_view attr_value);

// The strings in an attribute that is a tensor.
std::vector<std::string_view> AttributeTensorStrings(std::string_view attr_value);

}  // namespace tensorglass
