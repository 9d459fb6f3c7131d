#include "live/debug_messages.h"

#include <cmath>

#include <fmt/ranges.h>

#include "base/pattern.h"
#include "base/text.h"
#include "live/json.h"

namespace tensorglass::live {
namespace {

// Sums of counts and steps cannot overflow.
constexpr int64_t kLargestNumber = int64_t{1} << 53;

template <class T>
T OrThrow(Result<T> result) {
  if (!result) throw std::invalid_argument(result.error());
  return std::move(*result);
}

template <class Enum, size_t kCount>
Enum ToNamed(const Json& name, const std::array<std::string_view, kCount>& names) {
  if (const auto found = FindNamed<Enum>(names, name.get<std::string>())) return *found;
  throw std::invalid_argument(fmt::format("{} is not known to this tensorglass", Dump(name)));
}

// The page holds steps as text.
std::optional<int64_t> ToWholeNumber(const Json& json) {
  if (json.is_string()) return ParseNumber<int64_t>(json.get<std::string>());
  if (!json.is_number() || std::floor(json.get<double>()) != json.get<double>()) return std::nullopt;
  return ToInteger(json.get<double>() < 0x1p62 ? json : Json(0x1p62));
}

std::optional<int64_t> ToOptionalInteger(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(ToInteger(json));
}

}  // namespace

Result<Command> ParseCommand(const Json& object) {
  using enum Command::Action;
  const Json name = object.is_object() ? object.value("action", Json()) : Json();
  const std::optional<Command::Action> action =
      FindNamed<Command::Action>(Command::kActionNames, name.is_string() ? name.get<std::string>() : "");
  if (!action)
    return Failure(fmt::format("A command's `action` is one of {}.", fmt::join(Command::kActionNames, ", ")));
  Command command{.action = *action};
  if (const Json count = object.value("count", Json()); *action == kStep && !count.is_null())
    command.count = ToWholeNumber(count).value_or(0);
  if (const Json step = object.value("step", Json()); *action == kRunTo || *action == kPause) {
    command.step = ToWholeNumber(step);
    if (!command.step && !step.is_null()) return Failure("`step` is a whole number.");
  }
  return CheckCommand(command).map([&] { return command; });
}

Result<void> CheckCommand(const Command& command) {
  if (command.count < 1 || command.count > kLargestNumber)
    return Failure("The count of steps is a whole number, 1 or more.");
  if (command.action == Command::Action::kRunTo && !command.step)
    return Failure("run_to needs the `step` to run to.");
  return {};
}

Json DescribeBreakpoints(const std::vector<Breakpoint>& breakpoints) {
  Json list = Json::array();
  for (const auto& [condition, viewer] : breakpoints) {
    list.push_back(DescribeCondition(condition));
    list.back()["viewer"] = viewer.empty() ? Json() : Json(viewer);
  }
  return list;
}

Json EncodeDebugStatus(const DebugStatus& status) {
  const std::optional<Trip>& trip = status.tripped;
  return {{"state", DebugStatus::kStateNames[static_cast<size_t>(status.state)]},
          {"evaluating", status.is_evaluating},
          {"step", OrNull(status.step)},
          {"batch", OrNull(status.batch)},
          {"pauses_at", OrNull(status.pauses_at)},
          {"steps_per_second", status.steps_per_second},
          {"pause", status.pause},
          {"cause", DebugStatus::kCauseNames[static_cast<size_t>(status.cause)]},
          {"reason", status.reason},
          {"leased", status.is_leased},
          {"has_capture", status.has_capture},
          {"breakpoints", DescribeBreakpoints(status.breakpoints)},
          {"tripped",
           trip ? Json{{"step", trip->step}, {"reason", trip->reason}, {"capture", trip->capture}} : Json()},
          {"framework", status.framework},
          {"detail", status.detail},
          {"problem", status.problem},
          {"taken", status.taken}};
}

DebugStatus ToDebugStatus(const Json& object) {
  const auto word = [&](const char* key) { return object.at(key).get<std::string>(); };
  DebugStatus status{.state = ToNamed<DebugStatus::State>(object.at("state"), DebugStatus::kStateNames),
                     .is_evaluating = object.at("evaluating").get<bool>(),
                     .step = ToOptionalInteger(object.at("step")),
                     .batch = ToOptionalInteger(object.at("batch")),
                     .pauses_at = ToOptionalInteger(object.at("pauses_at")),
                     .steps_per_second = object.at("steps_per_second").get<double>(),
                     .pause = static_cast<uint64_t>(ToInteger(object.at("pause"))),
                     .cause = ToNamed<DebugStatus::Cause>(object.at("cause"), DebugStatus::kCauseNames),
                     .reason = word("reason"),
                     .is_leased = object.at("leased").get<bool>(),
                     .has_capture = object.at("has_capture").get<bool>(),
                     .framework = word("framework"),
                     .detail = word("detail"),
                     .problem = word("problem")};
  for (const Json& entry : object.at("breakpoints")) {
    const Json& viewer = entry.at("viewer");
    status.breakpoints.push_back(
        {OrThrow(ParseCondition(entry)), viewer.is_null() ? "" : viewer.get<std::string>()});
  }
  if (const Json& trip = object.at("tripped"); !trip.is_null()) {
    status.tripped = {ToInteger(trip.at("step")), trip.at("reason").get<std::string>(),
                      trip.at("capture").get<std::string>()};
    if (status.tripped->capture.find('/') != std::string::npos)
      throw std::invalid_argument("a capture's name is a path");
  }
  for (const auto& entry : object.at("taken").items()) status.taken[entry.key()] = ToInteger(entry.value());
  return status;
}

std::string EncodeControl(const ControlRequest& request) {
  Json commands = Json::array();
  for (const auto& [revision, command] : request.commands) {
    commands.push_back({{"revision", revision},
                        {"action", Command::kActionNames[static_cast<size_t>(command.action)]},
                        {"count", command.count},
                        {"step", OrNull(command.step)}});
  }
  Json breakpoints = Json::array();
  for (const Condition& condition : request.breakpoints) breakpoints.push_back(DescribeCondition(condition));
  return Dump({{"version", kVersion},
               {"lease", request.lease},
               {"revision", request.revision},
               {"session", request.session},
               {"commands", std::move(commands)},
               {"breakpoints", std::move(breakpoints)},
               {"keep", request.keep},
               {"released", request.is_released}});
}

Result<ControlRequest> DecodeControl(std::string_view text) {
  return Parsed(text, [](const Json& json) {
    CheckVersion(json);
    ControlRequest request{.lease = ToInteger(json.at("lease")),
                           .revision = ToInteger(json.at("revision")),
                           .session = json.at("session").get<std::string>(),
                           .breakpoints = OrThrow(ParseConditions(json.at("breakpoints"))),
                           .keep = OrThrow(Pattern::Compile(json.at("keep").get<std::string>())).text(),
                           .is_released = json.at("released").get<bool>()};
    for (const Json& command : json.at("commands"))
      request.commands[ToInteger(command.at("revision"))] = OrThrow(ParseCommand(command));
    return request;
  });
}

}  // namespace tensorglass::live
