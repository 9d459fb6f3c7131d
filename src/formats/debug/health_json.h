// Health as captures store it and as reports give it.
#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include "model/health.h"

namespace tensorglass {

// Every key is there, and null where the figure is not known.
nlohmann::json HealthToJson(const TensorHealth& health);
// A list of "nan", "-inf", "+inf" and "unspecified".
nlohmann::json FlawsToJson(Flaws flaws);
// JSON has no numbers that are not finite, so those become "NaN", "Infinity" and "-Infinity".
nlohmann::json NumberToJson(double value);

// These throw nlohmann's exceptions.
TensorHealth HealthFromJson(const nlohmann::json& json);
Flaws FlawsFromJson(const nlohmann::json& names);

}  // namespace tensorglass
