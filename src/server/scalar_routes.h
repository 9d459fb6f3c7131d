// The routes behind the page's scalar charts. See docs/api.md.
#pragma once

#include "server/http.h"
#include "server/site.h"

namespace tensorglass::scalar_routes {

Response Chart(const Site& site, const Request& request);
Response Csv(const Site& site, const Request& request);

}  // namespace tensorglass::scalar_routes
