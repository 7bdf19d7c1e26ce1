# The OpenCL device on which `make bench-aparapi` runs Aparapi.
name: tornado-cuda-pocl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pocl-cpu=7.1
  - ocl-icd
