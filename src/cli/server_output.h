// How `start`, `list` and `stop` describe servers.
#pragma once

#include <string>
#include <vector>

#include "server/records.h"

namespace tensorglass::cli {

std::string StartedServerToJson(const ServerRecord& server, bool is_reused);
std::string ServersToJson(const std::vector<ServerRecord>& servers);
std::string ServersToTable(const std::vector<ServerRecord>& servers);

}  // namespace tensorglass::cli
