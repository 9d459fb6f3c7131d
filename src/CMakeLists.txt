# One library a folder. Each links only those above it, and scripts/check_layers.py holds its includes to that.
function(add_layer folder)
  string(REPLACE "/" "_" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cc")
  add_library(tensorglass_${name} STATIC ${sources})
  target_include_directories(tensorglass_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(tensorglass_${name} PUBLIC ${ARGN})
  unite_by_folder(tensorglass_${name})
endfunction()

add_layer(base deps::expected deps::fmt deps::isal Threads::Threads)
add_layer(storage tensorglass_base)
# Apart, so that the writer links without libcurl and OpenSSL.
add_layer(storage/remote tensorglass_storage deps::curl deps::crypto deps::json deps::pugixml deps::zlib)
add_layer(model tensorglass_base)
add_layer(formats tensorglass_model tensorglass_storage deps::json deps::protozero)
# Apart, so that the writer links without libprotobuf, which could clash with a framework's own.
add_layer(formats/text tensorglass_formats deps::protobuf)
add_layer(formats/debug tensorglass_formats)
add_layer(formats/trace tensorglass_formats deps::zlib)
add_layer(formats/summaries tensorglass_formats)
add_layer(formats/projector tensorglass_formats_text)
add_layer(store tensorglass_model tensorglass_storage)
add_layer(ingest tensorglass_formats_debug tensorglass_formats_text tensorglass_formats_trace tensorglass_store
          tensorglass_storage_remote)
# The hot loop's inner loops run some four times each, too few to pay for setting up vectors.
set_source_files_properties(ingest/event_scanner.cc PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
# An index is believed only by a program that reads logs with this very code.
file(GLOB decoder_sources model/card_kind.h model/plugins.h base/text.cc formats/wire.h formats/dtype.* formats/event.* formats/record* formats/masked_bytes.h
     formats/scalar* store/bit_packing.* store/block.* store/extremes.* store/file_contents.* ingest/event_scanner.*
     ingest/file_health.* ingest/index_notes.* ingest/point_staging.* ingest/segment_layout.* ingest/stretch.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${decoder_sources})
set(decoder_stamp "")
foreach(source IN LISTS decoder_sources)
  file(SHA256 ${source} source_hash)
  string(SHA256 decoder_stamp "${decoder_stamp}${source_hash}")
endforeach()
string(SUBSTRING ${decoder_stamp} 0 16 decoder_stamp)
set_source_files_properties(ingest/decoder_stamp.cc PROPERTIES COMPILE_DEFINITIONS
                            TENSORGLASS_DECODER_STAMP=0x${decoder_stamp}U)
add_layer(formats/media tensorglass_base deps::gif deps::png)
add_layer(live tensorglass_formats tensorglass_store)
# Lets the marked loops reorder their sums. It brings in no OpenMP library.
target_compile_options(tensorglass_live PRIVATE -fopenmp-simd)
add_layer(writer tensorglass_live tensorglass_formats_debug tensorglass_formats_media)
target_include_directories(tensorglass_writer PUBLIC "${PROJECT_SOURCE_DIR}/include")
add_layer(workspace tensorglass_ingest deps::json)
# Apart from the rest, so that a trainer can name a root cause without linking libprotobuf.
add_layer(analysis/debug tensorglass_formats_debug tensorglass_live)
add_layer(analysis tensorglass_ingest tensorglass_analysis_debug)
add_layer(analysis/graph tensorglass_analysis)
add_layer(analysis/profile tensorglass_analysis_graph)
add_layer(analysis/summaries tensorglass_analysis tensorglass_formats_summaries deps::re2)
add_layer(analysis/expression tensorglass_base deps::re2)
add_layer(analysis/hparams tensorglass_analysis tensorglass_analysis_expression)
add_layer(analysis/projector tensorglass_analysis tensorglass_formats_projector deps::eigen)
add_layer(analysis/attention tensorglass_analysis)
add_layer(analysis/runs tensorglass_analysis_attention tensorglass_analysis_expression tensorglass_analysis_hparams
          tensorglass_workspace)
add_layer(analysis/curves tensorglass_analysis_runs)
add_layer(analysis/snapshot tensorglass_analysis_curves tensorglass_analysis_summaries)
add_layer(server tensorglass_analysis_snapshot tensorglass_analysis_profile tensorglass_analysis_summaries tensorglass_analysis_hparams
          tensorglass_analysis_projector tensorglass_live deps::boost deps::ssl deps::md4c deps::md4c_html)
file(GLOB route_sources CONFIGURE_DEPENDS "server/cards/*.cc" "server/compare/*.cc" "server/data/*.cc"
     "server/transport/*.cc")
target_sources(tensorglass_server PRIVATE ${route_sources})
unite_by_folder(tensorglass_server)
target_sources(tensorglass_server PRIVATE $<TARGET_OBJECTS:tensorglass_page>)

# What reads typed text is apart from the program, so that the fuzz targets can link it.
file(GLOB typed_sources CONFIGURE_DEPENDS "cli/flags/*.cc" cli/debug/arguments.cc cli/debug/condition_text.cc)
add_library(tensorglass_typed STATIC ${typed_sources})
target_link_libraries(tensorglass_typed PUBLIC tensorglass_analysis tensorglass_analysis_expression)
unite_by_folder(tensorglass_typed)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS "cli/*.cc")
list(REMOVE_ITEM cli_sources ${typed_sources})
# The demo's capture shows the source of its network.
file(READ cli/demo/spiral_net.cc net_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/demo/spiral_net.cc)
configure_file(cli/demo/net_source.cc.in "${PROJECT_BINARY_DIR}/generated/net_source.cc" @ONLY)
add_executable(tensorglass ${cli_sources} "${PROJECT_BINARY_DIR}/generated/net_source.cc")
unite_by_folder(tensorglass)
target_compile_definitions(tensorglass PRIVATE TENSORGLASS_VERSION="${PROJECT_VERSION}")
target_link_libraries(tensorglass PRIVATE tensorglass_server tensorglass_typed tensorglass_writer deps::cli11 deps::edit
                      deps::re2)

unite_by_default(tensorglass_storage_remote tensorglass_workspace tensorglass_server tensorglass_typed tensorglass)

# glibc grows a thread's heap by one system call a page, which slows loading. Linking mimalloc
# replaces malloc, so it goes first, into the program alone, and not beside a sanitizer's own.
if(NOT TENSORGLASS_SANITIZERS)
  target_link_options(tensorglass PRIVATE "LINKER:--push-state,--no-as-needed,${mimalloc_LIBRARY},--pop-state")
  set_source_files_properties(cli/allocation.cc PROPERTIES COMPILE_DEFINITIONS TENSORGLASS_HAS_MIMALLOC)
endif()
