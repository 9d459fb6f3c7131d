#pragma once

#include "server/http.h"
#include "server/site.h"

namespace tensorglass::graph_routes {

Response List(const Site& site, const Request& request);
Response Structure(const Site& site, const Request& request);
Response Findings(const Site& site, const Request& request);
Response Analysis(const Site& site, const Request& request);
Response Health(const Site& site, const Request& request);
Response NodeDetails(const Site& site, const Request& request);

}  // namespace tensorglass::graph_routes
