tornado_component(cpu USES tornado_runtime tornado_codegen tornado_passes)
set_source_files_properties(llvm_library.cpp PROPERTIES
  COMPILE_DEFINITIONS TORNADO_LLVM_IDENTITY="${TORNADO_LLVM_IDENTITY}" SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(tornado_cpu tornado_llvm)
