# Finds LLVM's headers and static libraries, as the target llvm_archives, and sets llvm_version.
# LLVM's own CMake package is not used: it insists on LLVM's programs and on libraries that we link no part of.
set(oldest_llvm 19)
file(GLOB installed_llvms /usr/lib/llvm-* /usr/lib64/llvm*)
list(SORT installed_llvms COMPARE NATURAL ORDER DESCENDING)
find_library(TORNADO_LLVM_ARCHIVE libLLVMX86CodeGen.a HINTS ${TORNADO_LLVM} ENV TORNADO_LLVM PATHS ${installed_llvms}
  PATH_SUFFIXES lib lib64 NO_CACHE)
set(remedy "Install it (llvm-${oldest_llvm}-dev on Debian), set TORNADO_LLVM to its prefix, or leave the cpu backend out.")
if(NOT TORNADO_LLVM_ARCHIVE)
  message(FATAL_ERROR "The CPU device needs the static libraries of LLVM ${oldest_llvm} or later. ${remedy}")
endif()
cmake_path(GET TORNADO_LLVM_ARCHIVE PARENT_PATH llvm_libraries)
cmake_path(GET llvm_libraries PARENT_PATH llvm_prefix)
# CMake runs again from builds that have another environment.
set(TORNADO_LLVM ${llvm_prefix} CACHE PATH "The prefix of the LLVM to link into the CPU device's compiler")

file(STRINGS ${llvm_prefix}/include/llvm/Config/llvm-config.h llvm_version REGEX "define LLVM_VERSION_STRING")
string(REGEX MATCH "[0-9.]+" llvm_version "${llvm_version}")
if(llvm_version VERSION_LESS oldest_llvm)
  unset(TORNADO_LLVM CACHE)
  message(FATAL_ERROR "The CPU device needs LLVM ${oldest_llvm} or later, and ${llvm_prefix} has ${llvm_version}. ${remedy}")
endif()

find_library(zlib_archive libz.a HINTS ${llvm_libraries} NO_CACHE REQUIRED)
find_library(zstd_archive libzstd.a HINTS ${llvm_libraries} NO_CACHE REQUIRED)

# The linker takes only what is called, so naming them all saves a list that changes with each release.
file(GLOB archives ${llvm_libraries}/libLLVM*.a)
add_library(llvm_archives INTERFACE)
target_include_directories(llvm_archives SYSTEM INTERFACE ${llvm_prefix}/include)
list(JOIN archives , archives)
target_link_libraries(llvm_archives INTERFACE $<LINK_GROUP:RESCAN,${archives}> ${zlib_archive} ${zstd_archive}
  Threads::Threads ${CMAKE_DL_LIBS})
