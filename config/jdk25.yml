# The jar is built with JDK 21. `make test` also runs it on this JDK, unless the machine has one of its own.
name: tornado-cuda-jdk25
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=25
