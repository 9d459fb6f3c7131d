#pragma once

#include <string_view>

namespace tensorglass::demo {

// The file that calls all the demo's ops, by its path in the project.
inline constexpr std::string_view kNetSourceFile = "src/cli/demo/spiral_net.cc";

// Its text, which the build embeds.
std::string_view NetSource();

}  // namespace tensorglass::demo
