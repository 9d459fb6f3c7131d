// TensorBoard's routes under /data/, in its shapes. See docs/api.md.
#pragma once

#include "server/http.h"
#include "server/site.h"

namespace tensorglass::tensorboard_routes {

Response Runs(const Site& site, const Request& request);
Response ScalarTags(const Site& site, const Request& request);
Response Scalars(const Site& site, const Request& request);

}  // namespace tensorglass::tensorboard_routes
