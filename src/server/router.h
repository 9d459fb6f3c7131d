#pragma once

#include "server/entrance.h"
#include "server/http.h"
#include "server/site.h"

namespace tensorglass {

// Answers any request, with an error page if need be. Thread-safe.
Response Route(const Site& site, const Entrance& entrance, Request request);

}  // namespace tensorglass
