#include "storage/change_notifier.h"

#include <linux/magic.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/bytes.h"

namespace tensorglass {
namespace {

constexpr uint32_t kWatchedEvents = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE |
                                    IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR;

// Lists the local file systems rather than the remote ones, so that an unknown one is polled.
bool IsOnLocalDisk(const std::string& path) {
  constexpr uint32_t kZfs = 0x2FC12FC1;
  constexpr std::array<uint32_t, 7> kLocal = {EXT4_SUPER_MAGIC,
                                              XFS_SUPER_MAGIC,
                                              BTRFS_SUPER_MAGIC,
                                              F2FS_SUPER_MAGIC,
                                              OVERLAYFS_SUPER_MAGIC,
                                              TMPFS_MAGIC,
                                              kZfs};
  struct statfs info{};
  return statfs(path.c_str(), &info) == 0 &&
         std::ranges::find(kLocal, static_cast<uint32_t>(info.f_type)) != kLocal.end();
}

}  // namespace

ChangeNotifier::ChangeNotifier()
    : notifications_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), interruption_(eventfd(0, EFD_CLOEXEC)) {}

bool ChangeNotifier::Watch(const std::string& folder, uint64_t device) {
  const int watch = inotify_add_watch(notifications_.get(), folder.c_str(), kWatchedEvents);
  const auto known = watch_of_folder_.find(folder);
  if (known != watch_of_folder_.end() && known->second != watch) Forget(folder);
  if (watch < 0) return false;
  watch_of_folder_[folder] = watch;
  folder_of_watch_[watch] = folder;
  const auto [disk, is_new] = is_local_.try_emplace(device);
  if (is_new) disk->second = IsOnLocalDisk(folder);
  return disk->second;
}

void ChangeNotifier::Forget(const std::string& folder) {
  const auto known = watch_of_folder_.extract(folder);
  if (!known) return;
  const auto owner = folder_of_watch_.find(known.mapped());
  if (owner == folder_of_watch_.end() || owner->second != folder) return;
  inotify_rm_watch(notifications_.get(), owner->first);
  folder_of_watch_.erase(owner);
}

std::vector<Change> ChangeNotifier::Wait(std::chrono::milliseconds timeout) {
  is_local_.clear();
  std::array<pollfd, 2> sources = {{{notifications_.get(), POLLIN, 0}, {interruption_.get(), POLLIN, 0}}};
  poll(sources.data(), sources.size(), static_cast<int>(timeout.count()));
  if ((sources[0].revents & POLLIN) == 0) return {};
  return ReadChanges();
}

void ChangeNotifier::Interrupt() { eventfd_write(interruption_.get(), 1); }

std::vector<Change> ChangeNotifier::ReadChanges() {
  std::vector<char> buffer(size_t{256} << 10);
  const ssize_t length = read(notifications_.get(), buffer.data(), buffer.size());
  std::vector<Change> changes;
  for (ssize_t at = 0; at < length;) {
    const char* record = buffer.data() + at;
    const auto mask = Load<uint32_t>(record + offsetof(inotify_event, mask));
    const auto name_length = Load<uint32_t>(record + offsetof(inotify_event, len));
    const auto folder = folder_of_watch_.find(Load<int>(record + offsetof(inotify_event, wd)));
    at += static_cast<ssize_t>(sizeof(inotify_event) + name_length);

    if ((mask & IN_Q_OVERFLOW) != 0) {
      changes.push_back({Change::Kind::kUnknown, {}, {}});
    } else if (folder != folder_of_watch_.end()) {
      const bool written = (mask & (IN_MODIFY | IN_CLOSE_WRITE)) != 0;
      changes.push_back({written ? Change::Kind::kContent : Change::Kind::kListing, folder->second,
                         name_length > 0 ? record + sizeof(inotify_event) : ""});
    }
  }
  return changes;
}

}  // namespace tensorglass
