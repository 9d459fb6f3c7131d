// A tensor's values as text: numbers, figures and small pictures.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/debug/screen.h"
#include "model/summaries.h"

namespace tensorglass::cli::prompt {

// Of a large tensor only the corners, unless all are wanted.
void ShowArray(Screen& screen, const DenseTensor& tensor, bool wants_all);

// These take the engine's JSON.
void ShowFigures(Screen& screen, const nlohmann::json& health);
void ShowHistogram(Screen& screen, const nlohmann::json& histogram);
void ShowHeatMap(Screen& screen, const nlohmann::json& values);

}  // namespace tensorglass::cli::prompt
