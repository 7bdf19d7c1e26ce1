#pragma once

#include <string_view>

#include "simulator/machine/memory.h"
#include "simulator/machine/program.h"

namespace tornado::sim {

// The device that a module is loaded for.
struct Target {
  int device = 0;
  int architecture = 0;  // 90 for sm_90
  int ptxVersion = 0;    // the newest that is accepted: 88 for 8.8
};

// Decodes PTX into `module`. Its global variables are allocated as they are met, so the caller releases them even if
// this fails.
void parseModule(std::string_view ptx, const Target& target, Memory& memory, Module& module);

}  // namespace tornado::sim
