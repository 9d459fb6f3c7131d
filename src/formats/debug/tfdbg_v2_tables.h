// The four files of a Debugger V2 file set that describe the program. They are flushed apart, so a record may
// name another that has not arrived: nothing is joined here. Each `Add` takes a DebugEvent, and returns
// whether it was of its kind. A malformed one throws protozero::exception.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/dump.h"

namespace tensorglass::tfdbg::v2 {

// A hash of the id that the dump gives a frame.
using FrameId = uint64_t;

// Of a CodeLocation, outermost first.
std::vector<FrameId> FramesOf(std::string_view location);

struct Metadata {
  std::string version;  // TensorFlow's.
  std::string run_id;

  bool Add(std::string_view event, uint64_t offset);
};

struct SourceFiles {
  struct File {
    std::string path;
    std::shared_ptr<const std::vector<std::string>> lines;
    uint64_t offset = 0;
  };
  std::vector<File> files;

  bool Add(std::string_view event, uint64_t offset);
};

struct StackFrames {
  struct Frame {
    uint64_t file = 0;  // A position among the source files.
    int64_t line = 0;
    std::string function;
    double time = 0;
  };
  std::unordered_map<FrameId, Frame> frames;

  bool Add(std::string_view event, uint64_t offset);
};

struct GraphOp {
  std::string graph;
  std::string name;
  std::string type;
  std::vector<std::string> inputs;  // "node:slot".
  std::vector<FrameId> stack;
};

struct Graphs {
  struct Graph {
    std::string id;
    std::string name;
    std::string outer;  // The id of the graph in which it was first built.
    size_t ops_before = 0;
  };
  std::vector<Graph> graphs;
  std::vector<GraphOp> ops;  // In the order of their creation.
  std::unordered_map<int64_t, std::string> devices;

  bool Add(std::string_view event, uint64_t offset);
};

}  // namespace tensorglass::tfdbg::v2
