#pragma once

#include <string_view>
#include <vector>

namespace tensorglass {

struct PageFile {
  std::string_view name;  // Such as "index.html" or "assets/index-3f2a.js".
  std::string_view bytes;
};

// Defined in a source file that the build generates from web/. Empty in a build without the page.
std::vector<PageFile> PageFiles();

}  // namespace tensorglass
