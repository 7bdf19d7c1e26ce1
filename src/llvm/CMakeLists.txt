# libtornado-llvm.so: the parts of LLVM that compile for x86-64, behind three functions.
# LLVM itself is never sanitized, and this library is linked alike in every kind of build.
set(TORNADO_BUILD_SANITIZERS "")
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX sanitize)
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

# The kernel cache is keyed on this, so a warm start need not ask the library.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS interface.h interface.cpp)
file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/interface.h header_hash)
file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/interface.cpp source_hash)
string(SHA256 hash ${header_hash}${source_hash})
string(SUBSTRING ${hash} 0 8 hash)
set(TORNADO_LLVM_IDENTITY "${llvm_version}+${hash}")
set(TORNADO_LLVM_IDENTITY ${TORNADO_LLVM_IDENTITY} PARENT_SCOPE)

add_library(tornado_llvm SHARED escape.cpp interface.cpp)
set_target_properties(tornado_llvm PROPERTIES OUTPUT_NAME tornado-llvm)
target_include_directories(tornado_llvm PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tornado_llvm PRIVATE TORNADO_LLVM_IDENTITY="${TORNADO_LLVM_IDENTITY}")
target_link_libraries(tornado_llvm PRIVATE llvm_archives)
tornado_shipped_library(tornado_llvm EXPORTS tornadoLlvm*)
# Last, as it overrides the milder stripping of the other libraries.
target_link_options(tornado_llvm PRIVATE LINKER:--wrap=abort,--strip-all)
