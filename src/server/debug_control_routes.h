// The routes that pause and step running trainers. docs/api.md describes them.
#pragma once

#include "server/http.h"
#include "server/site.h"

namespace tensorglass::debug_control_routes {

Response Workers(const Site& site, const Request& request);
Response Control(const Site& site, const Request& request);

}  // namespace tensorglass::debug_control_routes
