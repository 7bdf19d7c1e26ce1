tornado_component(runtime USES tornado_support tornado_ir tornado_passes)

# NVTX is headers only. Without them, Nsight Systems shows no ranges for graphs and tasks.
find_path(nvtx_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${cuda_headers_INCLUDE_DIR})
if(nvtx_INCLUDE_DIR)
  set_source_files_properties(tool_ranges.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${nvtx_INCLUDE_DIR}")
endif()
if(TORNADO_PREFERS_PTX)
  set_source_files_properties(backends.cpp PROPERTIES COMPILE_DEFINITIONS TORNADO_PREFERS_PTX)
endif()
