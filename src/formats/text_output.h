// Values as they appear in JSON and CSV output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tensorglass {

void AppendInteger(std::string& out, int64_t value);

// The shortest text that reads back as the same double, always with a point or an exponent; or NaN, Infinity
// or -Infinity.
void AppendDouble(std::string& out, double value);

// JSON has no numbers that are not finite, so those become strings.
void AppendJsonDouble(std::string& out, double value);

std::string JsonString(std::string_view text);

// Quoted where RFC 4180 needs it.
std::string CsvField(std::string_view text);

// Puts an apostrophe before text that a spreadsheet would take for a formula.
std::string DefuseFormula(std::string_view text);

}  // namespace tensorglass
