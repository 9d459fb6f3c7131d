#include "server/router.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.h"
#include "server/catalog_routes.h"
#include "server/graph_routes.h"
#include "server/page_files.h"
#include "server/scalar_routes.h"
#include "server/tensorboard_routes.h"

namespace tensorglass {
namespace {

struct Endpoint {
  std::string_view path;
  std::string_view method;
  Response (*handle)(const Site&, const Request&);
};

constexpr std::array kEndpoints = {
    Endpoint{"/api/catalog", "GET", catalog_routes::Catalog},
    Endpoint{"/api/findings", "GET", catalog_routes::Findings},
    Endpoint{"/api/events", "GET", catalog_routes::Events},
    Endpoint{"/api/scalars/chart", "POST", scalar_routes::Chart},
    Endpoint{"/api/scalars/csv", "GET", scalar_routes::Csv},
    Endpoint{"/api/graphs", "GET", graph_routes::List},
    Endpoint{"/api/graph/structure", "GET", graph_routes::Structure},
    Endpoint{"/api/graph/findings", "GET", graph_routes::Findings},
    Endpoint{"/api/graph/analysis", "GET", graph_routes::Analysis},
    Endpoint{"/api/graph/node", "GET", graph_routes::NodeDetails},
    Endpoint{"/data/runs", "GET", tensorboard_routes::Runs},
    Endpoint{"/data/plugin/scalars/tags", "GET", tensorboard_routes::ScalarTags},
    Endpoint{"/data/plugin/scalars/scalars", "GET", tensorboard_routes::Scalars},
};

// Framing stays allowed, for notebooks.
constexpr std::string_view kContentSecurityPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:";

std::string_view ContentTypeOf(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "application/octet-stream";
}

// Vite puts a hash of the content in each asset's name.
bool NeverChanges(std::string_view path) { return path.starts_with("/assets/"); }

Response ServePageFile(std::string_view path) {
  static const std::vector<PageFile> files = PageFiles();
  const std::string_view name = path.size() <= 1 ? "index.html" : path.substr(1);
  const auto file = std::ranges::find(files, name, &PageFile::name);
  if (file == files.end()) throw HttpError(404, "Not found");
  return {ContentTypeOf(name), std::string(file->bytes)};
}

Response Dispatch(const Site& site, const HostPolicy& hosts, const Request& request) {
  if (!hosts.Admits(request.host)) {
    throw HttpError(403,
                    fmt::format("This server does not answer to the host name \"{}\". If the name is yours, "
                                "start tensorglass with --allow-host and that name.",
                                request.host));
  }
  std::string_view path = request.path;
  if (path.ends_with('/')) path.remove_suffix(1);
  const auto* endpoint = std::ranges::find(kEndpoints, path, &Endpoint::path);
  const bool is_page_file = endpoint == kEndpoints.end();
  Response page_file = is_page_file ? ServePageFile(path) : Response();

  const std::string_view allowed = is_page_file ? "GET" : endpoint->method;
  if (request.method != allowed && !(request.method == "HEAD" && allowed == "GET")) {
    return {
        kTextType, fmt::format("This route takes {} only", allowed), 405, {{"Allow", std::string(allowed)}}};
  }
  return is_page_file ? page_file : endpoint->handle(site, request);
}

}  // namespace

Response Route(const Site& site, const HostPolicy& hosts, const Request& request) {
  Response response;
  try {
    response = Dispatch(site, hosts, request);
    if (request.accepts_gzip) CompressIfWorthwhile(response);
  } catch (const HttpError& error) {
    response = {kTextType, EscapeInvalidUtf8(error.what()), error.status()};
  } catch (const std::exception& error) {
    response = {kTextType, fmt::format("Internal error: {}", EscapeInvalidUtf8(error.what())), 500};
  }
  const bool cacheable = response.status == 200 && NeverChanges(request.path);
  response.headers.emplace_back("Cache-Control", cacheable ? "max-age=31536000, immutable" : "no-cache");
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  response.headers.emplace_back("Content-Security-Policy", kContentSecurityPolicy);
  return response;
}

}  // namespace tensorglass
