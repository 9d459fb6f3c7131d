#include "storage/remote/credential_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "storage/descriptor.h"
#include "storage/remote/stopping.h"

namespace tensorglass::remote {
namespace {

constexpr size_t kLargestOutput = size_t{1} << 20;

bool IsEscape(std::string_view rest, char quote) {
  if (rest.size() < 2 || rest[0] != '\\' || quote == '\'') return false;
  return quote == '\0' || rest[1] == '"' || rest[1] == '\\';
}

std::vector<char*> PointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

struct ChildPlan {
  std::vector<char*> words;
  std::vector<char*> variables;
  int output;
  pid_t parent;
  volatile int error = 0;  // The child sets it, in the memory that it shares until it has started.
};

// Between vfork and exec, so it allocates nothing.
[[noreturn, gnu::noinline]] void BecomeCommand(ChildPlan& plan) {
  // However we end, a command that hangs is not left behind. The thread that starts it also waits for it.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != plan.parent) _exit(127);

  // With a standard stream closed, the pipe could have its number.
  const int output = fcntl(plan.output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int nothing = open("/dev/null", O_RDWR);
  if (output < 0 || nothing < 0) {
    plan.error = errno;
    _exit(127);
  }
  dup2(nothing, STDIN_FILENO);
  dup2(nothing, STDERR_FILENO);
  dup2(output, STDOUT_FILENO);
#if __GLIBC_PREREQ(2, 34)
  // An agent that it leaves running would otherwise hold on to the server's sockets.
  closefrom(STDERR_FILENO + 1);
#endif

  // Our handlers must not run here, and the command would inherit what our threads block and ignore.
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || (action.sa_handler == SIG_IGN && number != SIGPIPE))
      continue;
    action = {};
    action.sa_handler = SIG_DFL;
    sigaction(number, &action, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);

  execvpe(plan.words[0], plan.words.data(), plan.variables.data());
  plan.error = errno;
  _exit(127);
}

// posix_spawn cannot tie a child's life to ours, and fork would copy a large process's page tables.
[[gnu::noinline]] pid_t StartChild(ChildPlan& plan) {
  const pid_t child = vfork();          // NOLINT(bugprone-unsafe-functions): see above.
  if (child == 0) BecomeCommand(plan);  // NOLINT(clang-analyzer-unix.Vfork): it is written for this.
  if (child < 0) plan.error = errno;
  return child;
}

// The child stays in our process group, so that it can ask on the terminal and Ctrl+C ends it.
IoResult<pid_t> Spawn(std::vector<std::string> words, const Environment& environment, int output) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment.variables())
    variables.push_back(fmt::format("{}={}", name, value));
  ChildPlan plan{PointersTo(words), PointersTo(variables), output, getpid()};

  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  const pid_t child = StartChild(plan);
  if (child > 0 && plan.error != 0) waitpid(child, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  if (plan.error != 0) return tl::make_unexpected(std::error_code(plan.error, std::generic_category()));
  return child;
}

// Waits a moment for output, and takes all that there is.
void ReadAvailable(int pipe, int wait_ms, std::string& output) {
  std::array<char, 4096> buffer{};
  pollfd watched{pipe, POLLIN, 0};
  while (output.size() <= kLargestOutput && poll(&watched, 1, std::exchange(wait_ms, 0)) > 0) {
    const ssize_t count = read(pipe, buffer.data(), buffer.size());
    if (count <= 0) return;
    output.append(buffer.data(), count);
  }
}

// The child's end counts, and not the pipe's, which an agent that it started may keep open.
Result<std::string> AwaitOutput(pid_t child, int pipe, std::chrono::seconds time_limit) {
  constexpr int kPollMs = 10;
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  std::string output;
  int status = 0;  // Stays so in a program that ignores SIGCHLD, where only the output can be judged.
  while (waitpid(child, &status, WNOHANG) == 0) {
    const bool is_flooding = output.size() > kLargestOutput;
    const bool is_late = std::chrono::steady_clock::now() >= deadline;
    if (is_flooding || is_late || AreRequestsAbandoned()) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      if (is_flooding) return Failure("printed far more than a key");
      if (!is_late) return Failure("was ended, as the program is stopping");
      return Failure(fmt::format("did not end within {}", CountOf(time_limit.count(), "second")));
    }
    ReadAvailable(pipe, kPollMs, output);
  }
  if (WIFSIGNALED(status)) return Failure(fmt::format("was ended by signal {}", WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0) return Failure(fmt::format("ended with status {}", WEXITSTATUS(status)));
  ReadAvailable(pipe, 0, output);
  return output;
}

}  // namespace

std::vector<std::string> SplitCommand(std::string_view command) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = '\0';
  for (size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    if (quote == '\0' && (letter == ' ' || letter == '\t')) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (IsEscape(command.substr(i), quote)) {
      words.back() += command[++i];
    } else if (quote == '\0' && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != '\0') words.clear();
  return words;
}

Result<std::string> RunCredentialProcess(std::string_view command, const Environment& environment,
                                         std::chrono::seconds time_limit) {
  std::vector<std::string> words = SplitCommand(command);
  if (words.empty()) return Failure("a quote in its command is not closed");
  words[0] = environment.ExpandHome(words[0]);
  // The first word may be `NAME=secret`, or a whole command in quotes.
  const std::string name = words[0].substr(0, words[0].find_first_of("= "));

  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return Failure(fmt::format("`{}` cannot be started ({})", name, LastIoError().value().message()));
  const Descriptor reading(ends[0]);
  // Kept open, so that polling waits when the child closes its output early.
  const Descriptor writing(ends[1]);
  const IoResult<pid_t> child = Spawn(std::move(words), environment, writing.get());
  if (!child) return Failure(fmt::format("`{}` cannot be started ({})", name, child.error().message()));
  Result<std::string> output = AwaitOutput(*child, reading.get(), time_limit);
  if (!output) return Failure(fmt::format("`{}` {}", name, output.error()));
  return output;
}

}  // namespace tensorglass::remote
