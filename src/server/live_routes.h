// Running trainers and their tensors. docs/api.md describes the routes.
#pragma once

#include "server/http.h"
#include "server/site.h"

namespace tensorglass::live_routes {

Response List(const Site& site, const Request& request);
Response Tensors(const Site& site, const Request& request);
Response Frame(const Site& site, const Request& request);

}  // namespace tensorglass::live_routes
