#include "server/private_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/descriptor.h"

namespace tensorglass {

IoResult<void> CreatePrivateFile(const std::string& path, std::string_view content) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.valid()) return LastIoError();
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0) {
      const auto error = LastIoError();
      unlink(path.c_str());
      return error;
    }
    content.remove_prefix(written);
  }
  return {};
}

}  // namespace tensorglass
