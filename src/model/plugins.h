#pragma once

#include <string_view>

// The kinds of series, under the names of the TensorBoard plugins that show them. A file may name others.
namespace tensorglass::plugins {

inline constexpr std::string_view kScalars = "scalars";
inline constexpr std::string_view kHistograms = "histograms";
inline constexpr std::string_view kImages = "images";
inline constexpr std::string_view kAudio = "audio";
inline constexpr std::string_view kGraphs = "graphs";
inline constexpr std::string_view kRunMetadata = "graph_tagged_run_metadata";
inline constexpr std::string_view kKerasModel = "graph_keras_model";
inline constexpr std::string_view kFunctionGraph = "graph_run_metadata_graph";
inline constexpr std::string_view kFunctionTrace = "graph_run_metadata";  // A graph with its statistics.

constexpr bool IsAboutGraphs(std::string_view plugin) {
  return plugin == kGraphs || plugin == kRunMetadata || plugin == kKerasModel || plugin == kFunctionGraph ||
         plugin == kFunctionTrace;
}

// The tags under which a run's graphs, which have none of their own, are kept.
inline constexpr std::string_view kGraphTag = "__run_graph__";
inline constexpr std::string_view kMetaGraphTag = "__run_meta_graph__";

}  // namespace tensorglass::plugins
