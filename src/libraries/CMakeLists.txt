add_subdirectory(nvidia)
tornado_component(libraries EXCEPT nvidia USES tornado_support tornado_ir tornado_runtime tornado_nvidia)
# The kernel that finishes a product of cuBLASLt's is written as the portable ones are.
target_link_libraries(tornado_nvidia PRIVATE tornado_libraries)
