// The flags of the commands that serve. For main.cc alone, since CLI11 is slow to compile.
#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <string>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "cli/flags/sample_counts.h"
#include "cli/flags/spelling.h"
#include "cli/flags/tensorboard_flags.h"
#include "cli/path_flags.h"
#include "server/path_prefix.h"
#include "server/server.h"

namespace tensorglass::cli {

inline constexpr uint16_t kFirstDefaultPort = 6006;
inline constexpr unsigned kDefaultPortCount = 100;

inline void SetPort(ListenOptions& listen, const std::string& text) {
  const std::optional<uint16_t> port = text == "default" ? kFirstDefaultPort : ParseNumber<uint16_t>(text);
  if (!port) throw CLI::ValidationError("--port", "give a number from 0 to 65535, or `default`");
  listen.port = *port;
  listen.ports_to_try = text == "default" ? kDefaultPortCount : 1;
}

inline void SetSamples(ServerOptions& options, const std::string& list) {
  const std::optional<SampleCounts> counts = ParseSampleCounts(list);
  if (!counts)
    throw CLI::ValidationError("--samples_per_plugin", "give a list such as scalars=5000,images=100");
  for (const auto& [plugin, count] : *counts) options.tensorboard.samples_per_plugin[plugin] = count;
}

inline void SetReloadInterval(LoaderOptions& options, double seconds) {
  if (!(seconds >= 0)) throw CLI::ValidationError("--reload_interval", "give a number of seconds, 0 or more");
  if (seconds == 0) {
    options.follow = LoaderOptions::Follow::kNever;
  } else {
    options.poll_interval = std::chrono::duration<double>(seconds);
  }
}

inline void SetPathPrefix(ServerOptions& options, const std::string& text) {
  const Result<std::string> prefix = ParsePathPrefix(text);
  if (!prefix) throw CLI::ValidationError("--path_prefix", prefix.error());
  options.path_prefix = *prefix;
}

inline void AddAccessFlags(CLI::App& command, AccessOptions& access) {
  using Auth = AccessOptions::Auth;
  const auto set_auth = [&access](const std::string& mode) {
    if (mode == "token") {
      access.auth = Auth::kToken;
    } else if (mode == "none") {
      access.auth = Auth::kNone;
    } else if (mode == "auto") {
      access.auth = Auth::kAuto;
    } else {
      throw CLI::ValidationError("--auth", "give `token`, `none` or `auto`");
    }
  };
  command
      .add_option_function<std::string>(
          "--auth", set_auth,
          "`token` needs one even on loopback; `none` lets anyone look, read-only (a token beyond loopback)")
      ->type_name("MODE:{auto,token,none}");
  command.add_flag("--viewers", access.wants_viewer_token, "Also print a read-only address, to pass on");
  command.add_option("--token-file", access.owner.file, "Keep the token here, so that it outlasts a restart")
      ->type_name("FILE");
  command.add_option("--viewer-token-file", access.viewer.file, "The same for the read-only token")
      ->type_name("FILE");
}

inline void AddSecondsFlag(CLI::App& command, const std::string& name, std::chrono::duration<double>& target,
                           double least, const std::string& help) {
  constexpr double kMostSeconds = 3600;
  const auto set = [name, least, &target](double seconds) {
    if (std::isnan(seconds) || seconds < least || seconds > kMostSeconds)
      throw CLI::ValidationError(name, fmt::format("give a number of seconds from {} to 3600", least));
    target = std::chrono::duration<double>(seconds);
  };
  command.add_option_function<double>(name, set, help)->type_name("SECONDS");
}

inline void AddTransportFlags(CLI::App& command, ListenOptions& listen) {
  // So that `start` tells two folders' cert.pem apart. An unset variable must not turn TLS off.
  const auto to_absolute = [](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError("give the path of a PEM file");
    std::error_code ignored;
    return (std::filesystem::current_path(ignored) / path).string();
  };
  CLI::Option* certificate =
      command.add_option("--tls-cert", listen.tls_certificate, "Serve HTTPS with this PEM certificate chain");
  certificate->type_name("FILE")->transform(to_absolute);
  command.add_option("--tls-key", listen.tls_key, "Its private key (in the certificate's file)")
      ->type_name("FILE")
      ->transform(to_absolute)
      ->needs(certificate);
  AddSecondsFlag(command, "--client-timeout", listen.limits.timeout, 0.1,
                 "Drop a client that keeps the server waiting so long (30)");
  AddSecondsFlag(command, "--stop-timeout", listen.stop_timeout, 0,
                 "How long a stop waits for the requests under way (3)");
  command
      .add_option_function<std::string>(
          "--max-connections",
          [&listen](const std::string& text) {
            listen.limits.most_connections = ParseNumber<unsigned>(text).value_or(0);
            if (listen.limits.most_connections == 0)
              throw CLI::ValidationError("--max-connections", "give a whole number, 1 or more");
          },
          "The most connections at once; a page takes up to six (10000)")
      ->type_name("N");
}

// TensorBoard's flags keep their spelling, and as there, the last of a repeated one wins.
inline void AddServerFlags(CLI::App& command, ServerOptions& options) {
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
                  "Also answer to this name, such as a proxy's; *.DOMAIN or * for many")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->take_all();
  command
      .add_option_function<std::string>(
          "--path_prefix", [&](const std::string& text) { SetPathPrefix(options, text); },
          "Serve under this path, for a proxy that passes it on")
      ->type_name("PREFIX");
  AddAccessFlags(command, options.access);
  AddTransportFlags(command, options.listen);
  command.add_option("--window_title", options.title, "The page's title");
  command
      .add_option_function<std::string>(
          "--samples_per_plugin", [&](const std::string& list) { SetSamples(options, list); },
          "With scalars=N,images=M, TensorBoard's routes give at most so many (all)")
      ->type_name("LIST");
  command.add_flag_callback(
      "--poll", [&] { options.loader.follow = LoaderOptions::Follow::kByPolling; },
      "Poll for changes even where the system can notify of them");
  command
      .add_option_function<double>(
          "--reload_interval", [&](double seconds) { SetReloadInterval(options.loader, seconds); },
          "The shortest pause between polls; 0 loads once (1)")
      ->type_name("SECONDS");
  command
      .add_option_function<std::string>(
          "--reload_task",
          [&](const std::string& task) { options.launch.waits_for_load = task == "blocking"; },
          "With `blocking`, print the address only once the logs are loaded (auto)")
      ->type_name("TYPE")
      ->check(CLI::IsMember({"auto", "thread", "process", "blocking"}));
  command.add_option("--reuse_port", options.listen.shares_port, "Share the port with other servers (false)")
      ->type_name("BOOL");
  AddAllowOutsidePaths(command, options.reads_outside_logs);
  command.add_flag_callback(
      "--helpfull",
      [&command] {
        command.footer(DescribeUnneededFlags());
        throw CLI::CallForHelp();
      },
      "Also list TensorBoard's flags that are not needed");
  command.add_flag_callback(
      "--version_tb", [] { throw CLI::CallForVersion(std::string(kTensorBoardVersion), 0); },
      "Print the version of TensorBoard whose flags and routes are followed");
}

inline DeclaredFlags FlagsOf(const CLI::App& command) {
  DeclaredFlags flags;
  for (const CLI::Option* option : command.get_options()) {
    const bool takes_value = option->get_items_expected_max() > 0;
    for (const std::string& name : option->get_lnames()) flags.takes_value["--" + name] = takes_value;
    for (const std::string& name : option->get_snames()) flags.takes_value["-" + name] = takes_value;
  }
  flags.takes_tensorboards = flags.takes_value.contains("--version_tb");
  return flags;
}

// By name, without the dashes.
inline std::map<std::string, std::string> GivenValues(const CLI::App& command) {
  std::map<std::string, std::string> values;
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0 && !option->get_lnames().empty())
      values[option->get_lnames().front()] = option->results().back();
  }
  return values;
}

// Each flag that was given, as `--name=value`, in a fixed order. What names a path is left out, since its
// meaning depends on the working folder, and so is what does not concern the server.
inline std::vector<std::string> GivenServerFlags(const CLI::App& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    const std::string name = option->get_name();
    if (option->get_positional() || name.starts_with("--logdir") || name == "--event_file" ||
        name == "--placement-log" || name == "--json" || name == "--tag" || name == "--inspect")
      continue;
    for (const std::string& value : option->reduced_results()) {
      const std::string plain = name == "--path_prefix" ? ParsePathPrefix(value).value_or(value) : value;
      flags.push_back(fmt::format("{}={}", name, plain));
    }
  }
  return flags;
}

}  // namespace tensorglass::cli
