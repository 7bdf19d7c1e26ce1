file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tornado_simulator SHARED ${sources})
target_include_directories(tornado_simulator PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tornado_simulator PRIVATE cuda_headers fmt_headers Threads::Threads ${CMAKE_DL_LIBS})
# Register rows are read as 32-bit and as 64-bit lanes; errno and traps would keep the lane loops scalar.
target_compile_options(tornado_simulator PRIVATE
  -fno-strict-aliasing -fno-math-errno -fno-trapping-math -fopenmp-simd)
set_target_properties(tornado_simulator PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
tornado_shipped_library(tornado_simulator FOLDER simulator EXPORTS cu* tornadoSim*)
