#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/graph/blob.h"
#include "model/graph.h"
#include "store/store.h"

namespace tensorglass {

enum class GraphFormat : uint8_t { kGraphDef, kMetaGraph, kKeras, kFunction, kFile };
inline constexpr std::array<std::string_view, 5> kGraphFormatNames = {"graph", "graph", "keras", "function",
                                                                      "file"};

// A graph that can be opened.
struct GraphSource {
  GraphFormat format;
  std::string name;  // The summary's tag or the file's name. Empty for a run's own graph.
  Blob blob;
  size_t function_index = 0;  // Among those of a function trace.
  SharedRun run;              // For a file, the run in whose folder it lies, if any.
  std::optional<uint64_t>
      jobs_stamp;            // For a distributed job's run: changes with the traces of all such runs.
  bool is_named = false;     // The user named this file.
  bool is_borrowed = false;  // The run has only traces, and this is the graph of another run of its job.

  bool is_file() const { return format == GraphFormat::kFile; }
  bool is_runs_own() const { return format == GraphFormat::kGraphDef || format == GraphFormat::kMetaGraph; }

  // The same across servers.
  std::string Id() const;
  // Changes with the graph and with its run's traces.
  uint64_t OwnStamp() const;
  // Changes with those of the other workers too.
  std::string Version() const;
  std::string Folder() const;
  // What a finding points at: the file, or the run's folder.
  std::string Place() const { return is_file() ? blob.path : run->path(); }

  // A failure is a clause that says why.
  Result<Graph> Decode() const;
};

}  // namespace tensorglass
