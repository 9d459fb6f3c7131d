#include "cli/users_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include <fmt/format.h>

#include "live/channel.h"

namespace tensorglass::cli {
namespace {

IoResult<void> Replace(const std::string& path, std::string_view bytes) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) return tl::make_unexpected(error);
  struct stat old{};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists && access(target.c_str(), W_OK) != 0) return LastIoError();

  const std::string draft = target.parent_path() / (".tensorglass-" + live::RandomName());
  IoResult<void> written = live::ReplaceFile(draft, bytes);
  if (written && exists) chmod(draft.c_str(), old.st_mode & ACCESSPERMS);
  if (written && std::rename(draft.c_str(), target.c_str()) != 0) written = LastIoError();
  if (!written) unlink(draft.c_str());
  return written;
}

}  // namespace

Result<void> SaveUsersFile(const std::string& path, std::string_view bytes) {
  if (const IoResult<FileStatus> status = StatPath(path); status && status->type != FileType::kRegular)
    return Failure(fmt::format("{} is not a plain file. Choose another name.", path));
  if (const IoResult<void> written = Replace(path, bytes); !written)
    return Failure(
        fmt::format("Cannot write {}: {}. Choose another place.", path, written.error().message()));
  return {};
}

}  // namespace tensorglass::cli
