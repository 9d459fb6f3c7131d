// The prompt's commands. Each group lists its own, and parsing, help and completion all follow from that.
#pragma once

#include <string_view>
#include <vector>

#include "cli/debug/line_editor.h"
#include "cli/debug/session.h"

namespace tensorglass::cli::prompt {

// What a command's first operand names.
enum class Operand { kOther, kTensor, kSource, kDump, kWorker, kCondition, kCommand };

struct Command {
  std::vector<std::string_view> names;  // The shortest to type comes first.
  std::string_view usage;               // Of its operands.
  std::string_view summary;
  void (*run)(Session&, const Arguments&);
  size_t fewest_operands = 0;
  size_t most_operands = 0;
  Operand operand = Operand::kOther;
  std::vector<Option> options;
  std::string_view details;  // More for its help.
};

std::vector<Command> TensorCommands();
std::vector<Command> ValueCommands();
std::vector<Command> SourceCommands();
std::vector<Command> RunCommands();
std::vector<Command> BreakCommands();
std::vector<Command> PlaceCommands();

// Reports a failure on standard error, and returns false.
bool RunLine(Session& session, std::string_view line);
Completions Complete(Session& session, std::string_view line);
void Greet(Session& session);

}  // namespace tensorglass::cli::prompt
