tornado_component(cpu USES tornado_runtime tornado_codegen tornado_passes)
set_source_files_properties(llvm_library.cpp PROPERTIES
  COMPILE_DEFINITIONS TORNADO_LLVM_IDENTITY="${TORNADO_LLVM_IDENTITY}" SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(tornado_cpu tornado_llvm)
# Its functions are handed out only to kernels that were themselves compiled for AVX2. They compute on the bits
# of lanes that they then discard, which may overflow.
set_source_files_properties(vector_math.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-fwrapv"
  SKIP_PRECOMPILE_HEADERS ON)
