// Reads the command line. CLI11 is slow to compile, so no other file includes it.
#include <algorithm>
#include <exception>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"

namespace tensorglass::cli {
namespace {

constexpr uint16_t kFirstDefaultPort = 6006;
constexpr unsigned kDefaultPortCount = 100;

void SetPort(ListenOptions& listen, const std::string& text) {
  const std::optional<uint16_t> port = text == "default" ? kFirstDefaultPort : ParseNumber<uint16_t>(text);
  if (!port) throw CLI::ValidationError("--port", "give a number from 0 to 65535, or `default`");
  listen.port = *port;
  listen.ports_to_try = text == "default" ? kDefaultPortCount : 1;
}

void SetSamples(ServerOptions& options, const std::string& list) {
  std::istringstream items(list);
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    const size_t equals = item.find('=');
    const std::optional<uint64_t> count =
        equals == std::string::npos ? std::nullopt : ParseNumber<uint64_t>(item.substr(equals + 1));
    if (!count)
      throw CLI::ValidationError("--samples_per_plugin", "give a list such as scalars=5000,images=100");
    if (item.starts_with("scalars=")) options.most_scalars = *count;
  }
}

void SetReloadInterval(LoaderOptions& options, double seconds) {
  if (!(seconds >= 0)) throw CLI::ValidationError("--reload_interval", "give a number of seconds, 0 or more");
  if (seconds == 0) {
    options.follow = LoaderOptions::Follow::kNever;
  } else {
    options.poll_interval = std::chrono::duration<double>(seconds);
  }
}

// TensorBoard's flags keep their spelling, and as there, the last of a repeated one wins.
void AddServerFlags(CLI::App& command, ServerOptions& options) {
  SetPort(options.listen, "default");
  CLI::Option* host =
      command.add_option("--host", options.listen.host, "The address to listen on (127.0.0.1)");
  host->type_name("ADDRESS");
  command.add_flag_callback(
             "--bind_all", [&] { options.listen.host.clear(); }, "Listen on every interface")
      ->excludes(host);
  command
      .add_option_function<std::string>(
          "--port", [&](const std::string& text) { SetPort(options.listen, text); },
          "0 takes any free one (the first free one from 6006)")
      ->type_name("PORT");
  command
      .add_option("--allow-host", options.allowed_hosts,
                  "Also answer to this name, such as a proxy's; * for all")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->take_all();
  command.add_option("--window_title", options.title, "The page's title");
  command
      .add_option_function<std::string>(
          "--samples_per_plugin", [&](const std::string& list) { SetSamples(options, list); },
          "With scalars=N, TensorBoard's route gives at most N points (all)")
      ->type_name("LIST");
  command.add_flag_callback(
      "--poll", [&] { options.loader.follow = LoaderOptions::Follow::kByPolling; },
      "Poll for changes even where the system can notify of them");
  command
      .add_option_function<double>(
          "--reload_interval", [&](double seconds) { SetReloadInterval(options.loader, seconds); },
          "The shortest pause between polls; 0 loads once (1)")
      ->type_name("SECONDS");
  command.add_option("--load_fast", "Accepted for TensorBoard's sake; there is only the fast loader")
      ->type_name("MODE");
}

// Log folders may be given bare, with --logdir, or both ways.
void AddPaths(CLI::App& command, std::vector<std::string>& paths) {
  const auto append = [&paths](const std::vector<std::string>& added) {
    paths.insert(paths.end(), added.begin(), added.end());
  };
  command
      .add_option_function<std::vector<std::string>>("paths", append,
                                                     "Log folders, event files or graph files")
      ->type_name("PATH")
      ->take_all();
  command
      .add_option_function<std::string>(
          "--logdir", [append](const std::string& path) { append({path}); },
          "A log folder, as TensorBoard takes it")
      ->type_name("PATH");
}

void AddPlacementLog(CLI::App& command, std::optional<std::string>& path) {
  command
      .add_option("--placement-log", path, "The output of log_device_placement (those in the run's folder)")
      ->type_name("FILE");
}

void RequirePaths(const std::vector<std::string>& paths) {
  if (paths.empty()) {
    throw CLI::ValidationError("Name a log folder, as in `tensorglass logs`, or try `tensorglass demo`.");
  }
}

// One letter added, dropped or changed, or two swapped.
bool IsOneSlipFrom(std::string_view typed, std::string_view meant) {
  while (!typed.empty() && !meant.empty() && typed.front() == meant.front()) {
    typed.remove_prefix(1);
    meant.remove_prefix(1);
  }
  while (!typed.empty() && !meant.empty() && typed.back() == meant.back()) {
    typed.remove_suffix(1);
    meant.remove_suffix(1);
  }
  const bool swapped = typed.size() == 2 && meant.size() == 2 && typed[0] == meant[1] && typed[1] == meant[0];
  return swapped || (typed.size() <= 1 && meant.size() <= 1);
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tensorglass " TENSORGLASS_VERSION);
    app_.option_defaults()->take_last();
    app_.require_subcommand(1);
    app_.footer("Without a command, tensorglass serves: `tensorglass logs`.");
    AddServe();
    AddDemo();
    AddExport();
    AddDoctor();
    AddGraph();
  }

  int Execute(std::vector<std::string> words) {
    if (const std::optional<std::string> meant =
            words.empty() ? std::nullopt : MistypedCommand(words.front())) {
      return Fail(
          kUsageError,
          fmt::format("There is no command or folder \"{0}\". Did you mean `tensorglass {1}`? To wait for "
                      "that folder, run `tensorglass serve {0}`.",
                      words.front(), *meant));
    }
    if (words.empty() || !IsCommandOrOwnFlag(words.front())) words.insert(words.begin(), "serve");
    const std::string command = words.front();
    std::ranges::reverse(words);  // As CLI11 takes them.
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      Fail(kUsageError, error.what());
      PrintMessage(
          fmt::format("For help: tensorglass {}--help", command.starts_with('-') ? "" : command + " "));
      return kUsageError;
    }
    return status_;
  }

 private:
  bool IsCommandOrOwnFlag(const std::string& word) {
    const auto is_named = [&](const CLI::App* command) { return command->get_name() == word; };
    return word == "-h" || word == "--help" || word == "--version" ||
           !app_.get_subcommands(std::function<bool(CLI::App*)>(is_named)).empty();
  }

  // A log folder need not exist yet, so a slip would otherwise start a server that waits for ever.
  std::optional<std::string> MistypedCommand(const std::string& word) {
    if (IsCommandOrOwnFlag(word) || StatPath(word)) return std::nullopt;
    if (word == "help" || word == "version") return "--" + word;
    for (const CLI::App* command : app_.get_subcommands(std::function<bool(CLI::App*)>())) {
      if (IsOneSlipFrom(word, command->get_name())) return command->get_name();
    }
    return std::nullopt;
  }

  void AddServe() {
    CLI::App& command = *app_.add_subcommand("serve", "Show logs in the browser, live");
    AddPaths(command, serve_.paths);
    AddServerFlags(command, serve_.server);
    AddPlacementLog(command, serve_.server.placement_log);
    command.callback([this] {
      RequirePaths(serve_.paths);
      status_ = cli::Execute(serve_);
    });
  }

  void AddDemo() {
    CLI::App& command =
        *app_.add_subcommand("demo", "Write sample logs, keep a small training running, and serve them");
    command
        .add_option_function<std::string>(
            "--logdir", [this](const std::string& path) { demo_.folder = path; },
            "A new or empty folder to keep the logs in (a temporary one)")
        ->type_name("PATH");
    AddServerFlags(command, demo_.server);
    command.callback([this] { status_ = cli::Execute(demo_); });
  }

  void AddExport() {
    CLI::App& command = *app_.add_subcommand("export", "Print every scalar point");
    AddPaths(command, export_.paths);
    command.add_option("--format", export_format_, "(csv)")->check(CLI::IsMember({"csv", "jsonl"}));
    command.add_option("--run", export_.run_pattern, "Only runs whose name contains a match")
        ->type_name("REGEX");
    command.add_option("--tag", export_.tag_pattern, "Only tags that contain a match")->type_name("REGEX");
    command.add_flag_callback(
        "--spreadsheet-safe", [this] { export_.format = ExportFormat::kSpreadsheetCsv; },
        "In CSV, put ' before a name that a spreadsheet would take for a formula");
    command.callback([this] {
      RequirePaths(export_.paths);
      if (export_format_ == "jsonl") export_.format = ExportFormat::kJsonLines;
      status_ = cli::Execute(export_);
    });
  }

  void AddDoctor() {
    CLI::App& command = *app_.add_subcommand("doctor", "Say what is missing or damaged, and how to fix it");
    AddPaths(command, doctor_.paths);
    AddPlacementLog(command, doctor_.placement_log);
    command.add_flag("--json", doctor_.as_json, "Print the findings as JSON");
    command.callback([this] {
      RequirePaths(doctor_.paths);
      status_ = cli::Execute(doctor_);
    });
  }

  void AddGraph() {
    CLI::App& command = *app_.add_subcommand("graph", "Print where each op of a graph ran, and what it cost");
    command.add_option("path", graph_.path, "A log folder, an event file or a graph file")
        ->type_name("PATH")
        ->required();
    command.add_option("--run", graph_.run, "The run, if several have a graph")->type_name("RUN");
    command.add_option("--graph", graph_.graph, "The graph's tag or file, if there are several")
        ->type_name("NAME");
    command.add_option("--trace", graph_.traces, "The traced step (the latest); several are averaged")
        ->type_name("TAG")
        ->allow_extra_args(false)
        ->take_all();
    command.add_flag("--average", graph_.average,
                     "Average each worker's traced steps, and add the workers up");
    AddPlacementLog(command, graph_.placement_log);
    command.add_flag("--json", graph_.as_json, "Print JSON");
    command.callback([this] { status_ = cli::Execute(graph_); });
  }

  CLI::App app_{"See inside a training job.", "tensorglass"};
  ServeArguments serve_;
  DemoArguments demo_;
  ExportArguments export_;
  std::string export_format_;
  DoctorArguments doctor_;
  GraphArguments graph_;
  int status_ = 0;
};

}  // namespace
}  // namespace tensorglass::cli

int main(int argc, char** argv) {
  try {
    return tensorglass::cli::CommandLine().Execute({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    return tensorglass::cli::Fail(tensorglass::cli::kFailure, error.what());
  }
}
