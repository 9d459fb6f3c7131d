#include "live/worker_folder.h"

#include <unistd.h>

#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "base/clock.h"

namespace tensorglass::live {
namespace {

Result<WorkerState> ReadState(const Channel& channel) {
  return ReadWholeFile(channel.State(), kLargestMessage).and_then(DecodeState);
}

bool IsTaken(const Channel& channel, const std::string& own_session) {
  const Result<WorkerState> state = ReadState(channel);
  if (!state || state->is_finished || state->session == own_session) return false;
  const ProcessState process = StateOf(state->process);
  if (process != ProcessState::kOutOfSight) return process == ProcessState::kRunning;
  // Clocks may disagree, but a wrong guess only costs a folder or a move.
  const IoResult<FileStatus> status = StatPath(channel.State());
  return status && UnixSeconds() - status->modified < kDeadSilence.count();
}

}  // namespace

WorkerFolder::WorkerFolder(std::string run_folder) : run_folder_(std::move(run_folder)) {
  state_.session = RandomName();
  state_.process = IdentifyProcess(getpid()).value_or(ProcessIdentity{.pid = getpid()});
}

bool WorkerFolder::Claim() {
  if (channel_) return false;
  const auto numbered = [&](int number) {
    return Channel(fmt::format("{}/plugins/tensorglass/main{}", run_folder_,
                               number == 1 ? "" : fmt::format("-{}", number)));
  };
  int number = 1;
  while (IsTaken(numbered(number), state_.session)) ++number;
  Channel channel = numbered(number);
  for (const std::string& folder : {channel.Requests(), channel.Frames(), channel.Controls()}) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    // Their files get deleted, so a link must not lead anywhere else.
    if (error || std::filesystem::is_symlink(folder, error)) return false;
  }
  state_.folder_inode = StatPath(channel.folder()).value_or(FileStatus()).identity.inode;
  channel_ = std::move(channel);
  return true;
}

bool WorkerFolder::Verify() {
  if (!channel_) return false;
  const Result<WorkerState> found = ReadState(*channel_);
  const bool is_anothers = found && found->session != state_.session;
  const bool is_whole =
      StatPath(channel_->Requests()) && StatPath(channel_->Frames()) && StatPath(channel_->Controls());
  if (is_anothers || !is_whole) channel_.reset();
  return !channel_;
}

bool WorkerFolder::Beat(std::optional<int64_t> step, bool is_finished,
                        const std::vector<TensorInfo>* catalog) {
  if (!channel_) return false;
  const bool has_catalog = catalog == nullptr || ReplaceFile(channel_->Catalog(), EncodeCatalog(*catalog));
  if (catalog != nullptr) ++state_.catalog_revision;
  ++state_.beat;
  state_.step = step;
  state_.is_finished = is_finished;
  return ReplaceFile(channel_->State(), EncodeState(state_)) && has_catalog;
}

}  // namespace tensorglass::live
