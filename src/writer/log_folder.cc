#include "writer/log_folder.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "base/text.h"

namespace tensorglass {
namespace {

bool IsUrl(std::string_view path) {
  constexpr std::array<std::string_view, 20> kSchemes = {
      "abfs:", "abfss:", "az:",  "dbfs:", "file:", "ftp:", "gcs:", "gs:",   "hdfs:",   "hf:",
      "http:", "https:", "oci:", "oss:",  "r2:",   "s3:",  "s3a:", "sftp:", "viewfs:", "wasbs:"};
  if (path.find("://") != std::string_view::npos) return true;
  while (!path.empty()) {
    if (std::ranges::find(kSchemes, TakeUntil(path, '/')) != kSchemes.end()) return true;
  }
  return false;
}

}  // namespace

Result<std::string> ResolveLogFolder(const std::string& given) {
  if (IsUrl(given)) {
    return Failure(fmt::format(
        "{} is a URL, and logs can be written only to a local path. Mount it, or write to a local folder and "
        "copy that.",
        EscapeForTerminal(given)));
  }
  if (given.empty() || given.find('\0') != std::string::npos)
    return Failure("The log folder's name is empty or holds a zero byte. Name a folder, such as \"logs\".");

  std::string path = given;
  const char* home = std::getenv("HOME");
  if (home != nullptr && (path == "~" || path.starts_with("~/"))) path.replace(0, 1, home);
  // Fixed now, so that a later change of the working folder moves nothing.
  std::error_code error;
  std::string absolute = std::filesystem::absolute(path, error);
  if (error) return Failure("The working folder is gone. Give the log folder as an absolute path.");
  return absolute;
}

}  // namespace tensorglass
