// HTTP requests, from their bytes through the entrance to each route's reply, about real logs. Nothing here
// opens a socket.
#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/attention/watcher.h"
#include "analysis/cards.h"
#include "analysis/projector/embedding_library.h"
#include "analysis/runs/fact_cache.h"
#include "fuzz/inputs.h"
#include "fuzz/scoped_variable.h"
#include "server/router.h"
#include "server/transport/wire.h"
#include "support/logs.h"
#include "workspace/workspace.h"

namespace tensorglass::fuzz {
namespace {

workspace::Workspace WorkspaceIn(const test::TemporaryFolder& folder, const std::vector<LogRoot>& roots) {
  const ScopedVariable home("XDG_DATA_HOME", folder.Path());
  return workspace::Workspace(roots);
}

// None of the folders has a trainer's channel, so a request can change only the temporary workspace.
struct ServedLogs {
  ServedLogs() { test::LoadInto(store, roots); }

  static const ServedLogs& Get() {
    static const ServedLogs kLogs;
    return kLogs;
  }

  test::TemporaryFolder folder;
  std::vector<LogRoot> roots =
      MakeLogRoots({TEST_DATA_FOLDER "/corpus/logs/tensorboardx",
                    TEST_DATA_FOLDER "/corpus/logs/tf1-placement/placed", TEST_DATA_FOLDER "/capture-v1",
                    TEST_DATA_FOLDER "/embeddings/torch"})
          .value();
  Store store;
  GraphLibrary graphs{store, std::nullopt};
  GraphDoctor doctor{store, graphs};
  debug::DumpLibrary dumps{};
  profile::ProfileLibrary profiles{store};
  projector::EmbeddingLibrary embeddings{store, roots, false};
  attention::Watcher watcher{store};
  runs::FactCache facts{store};
  workspace::Workspace workspace = WorkspaceIn(folder, roots);
  live::Workers workers{};
  live::Leases leases{};
  live::DebugRemotes remotes{};
  Site site{store, graphs,    doctor,  dumps,  profiles, embeddings, watcher,
            facts, workspace, workers, leases, remotes,  roots};
  Entrance entrance{{.hosts = HostPolicy({"*.hub.example"}, false),
                     .proxies = HostPolicy({"*.hub.example"}, false),
                     .tokens = {"owner", "viewer"},
                     .default_role = AccessRole::kViewer}};
};

void ReplaceMark(std::string& text, std::string_view name, uint64_t number) {
  const std::string mark = fmt::format("<<{}>>", name);
  for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at))
    text.replace(at, mark.size(), std::to_string(number));
}

// Marks stand for the numbers that no mutation would hit: <<run>> for the id of the run that has cards, a
// card's kind for the key of its first value, and <<length>> for the body's.
std::string WithNumbers(std::string_view marked) {
  const std::vector<SharedRun> runs = ServedLogs::Get().store.Runs();
  const Run& run = **std::ranges::find(runs, "tensorboardx/basics", &Run::name);
  std::string text(marked);
  ReplaceMark(text, "run", static_cast<uint32_t>(run.id()));
  for (const CardSeries series : ListCardSeries(run))
    ReplaceMark(text, NameOf(series.kind), KeyOf(ItemsOf(run, series).front()));
  std::string_view body = text;
  TakePart(body, "\r\n\r\n");
  ReplaceMark(text, "length", body.size());
  return text;
}

// It comes in two halves, as it may from a socket. Empty if it is not complete.
std::optional<Response> Answer(std::string_view marked) {
  const std::string bytes = WithNumbers(marked);
  transport::RequestParser parser;
  std::string input;
  for (const std::string& half : {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2)}) {
    input += half;
    if (std::optional<Response> refusal = parser.Consume(input)) return refusal;
  }
  if (!parser.is_done()) return std::nullopt;
  return Route(ServedLogs::Get().site, ServedLogs::Get().entrance, parser.Take().request);
}

void FuzzRequest(std::string_view input) {
  const std::optional<Response> response = Answer(input);
  if (!response) return;
  Require(response->status != 500, "no request is an internal error: " + response->body.substr(0, 200));
  for (const auto& [name, value] : response->headers)
    Require(value.find_first_of("\r\n") == std::string::npos, "a request adds no header to its reply");
  Touch(transport::BodyOf(*response));
  if (response->next_event) response->next_event();
  for (std::string piece; response->append_more && response->append_more(piece);) piece.clear();
}

std::string RequestOf(std::string_view target, std::string_view fields, std::string_view body = "") {
  return fmt::format("{} {} HTTP/1.1\r\n{}\r\nContent-Length: <<length>>\r\n\r\n{}",
                     body.empty() ? "GET" : "POST", target, fields, body);
}

Seeds RequestSeeds() {
  constexpr std::string_view kForm = "/data/plugin/scalars/scalars_multirun";
  Seeds seeds = {
      RequestOf("/token/owner/experiment/1/data/runs", "Host: [::1]:80\r\nAccept-Encoding: br, gzip;q=1"),
      RequestOf("/?token=viewer&a=%41+b", "Accept: text/html\r\nX-Forwarded-Proto: https"),
      RequestOf("/a/?token=owner&token-cookie=offered", "Accept: text/html\r\nCookie: tensorglass-0=x"),
      RequestOf("/api/workspace/edit-runs",
                "Host: a.hub.example.:1\r\nCookie: a=b\r\nCookie: tensorglass-1=owner\r\n"
                "Origin: https://b.example\r\nX-Forwarded-Host: b.example, c",
                R"({"edits":[{"run":"placed","alias":"a","note":"n","add_labels":["l"]}]})"),
      RequestOf(kForm, "Content-Type: multipart/form-data; boundary=\"b\"",
                "--b\r\nContent-Disposition: form-data; name=\"tag\"\r\n\r\nloss_value\r\n"
                "--b\r\nContent-Disposition: form-data; name=runs\r\n\r\nplaced\r\n--b--"),
      fmt::format(
          "POST {} HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n11\r\ntag=a&runs=placed\r\n0\r\n\r\n",
          kForm)};
  const std::string lines = DataFile("requests.txt");
  for (std::string_view rest = lines; !rest.empty();) {
    std::string_view line = TakePart(rest, "\n");
    if (!line.starts_with('/')) continue;
    const std::string_view target = TakePart(line, " ");
    seeds.push_back(RequestOf(target, "Authorization: Bearer owner\r\nSec-Fetch-Site: same-origin", line));
  }
  // So that a seed does not go stale unnoticed when its route changes.
  for (const std::string& seed : seeds) {
    const Response response = Answer(seed).value();
    const bool lacks_worker = response.status == 404 && seed.find(R"("worker":)") != std::string::npos;
    Require(response.status < 400 || lacks_worker,
            fmt::format("this is answered: {}\n{}", seed, response.body));
  }
  return seeds;
}

FUZZ_TARGET(requests, FuzzRequest, RequestSeeds);

}  // namespace
}  // namespace tensorglass::fuzz
