#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/plugins.h"

namespace tensorglass {

// How the values of a series are decoded. Tensors are those of any other plugin, or of none.
enum class SummaryKind { kScalars, kHistograms, kImages, kAudio, kText, kHparams, kTensors };

// In the order of the kinds. All but the last are also their plugins' names.
inline constexpr std::array<std::string_view, 7> kSummaryKindNames = {
    plugins::kScalars, plugins::kHistograms, plugins::kImages, plugins::kAudio, "text", "hparams", "tensors"};

constexpr std::string_view NameOf(SummaryKind kind) { return kSummaryKindNames[static_cast<size_t>(kind)]; }

// Empty for graphs and traces.
constexpr std::optional<SummaryKind> KindOfPlugin(std::string_view plugin) {
  if (plugins::IsAboutGraphs(plugin)) return std::nullopt;
  for (size_t i = 0; i < kSummaryKindNames.size(); ++i) {
    if (plugin == kSummaryKindNames[i]) return static_cast<SummaryKind>(i);
  }
  return SummaryKind::kTensors;
}

}  // namespace tensorglass
