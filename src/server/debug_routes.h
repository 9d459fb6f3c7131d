// Looks into dumps and captures. debug_control_routes.h steers the trainers.
#pragma once

#include "analysis/debug/dump_library.h"
#include "server/http.h"
#include "server/site.h"

namespace tensorglass::debug_routes {

// By the parameters `dump`, `allow` and `allow_negative_infinity`. Throws HttpError.
debug::OpenedDump OpenRequestedDump(const Site& site, const Request& request);

Response Dumps(const Site& site, const Request& request);
Response Overview(const Site& site, const Request& request);
Response Tensors(const Site& site, const Request& request);
Response Tensor(const Site& site, const Request& request);
Response Timeline(const Site& site, const Request& request);
Response Values(const Site& site, const Request& request);
Response Npy(const Site& site, const Request& request);
Response Sources(const Site& site, const Request& request);
Response Source(const Site& site, const Request& request);

}  // namespace tensorglass::debug_routes
