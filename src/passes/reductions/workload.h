// What a launch that reduces is expected to do, and the cost rules that follow from that: which arrays each group
// copies, how a group's threads are laid over the nest, and how many iterations a group takes.
#pragma once

#include <vector>

#include "passes/reductions/partition.h"
#include "passes/reductions/target.h"
#include "passes/specialize/version.h"

namespace tornado::passes {

// The elements of an array that a launch can update by key with one operator.
struct KeyWindow {
  ir::Memory* memory = nullptr;
  ir::Opcode combine = ir::Opcode::Add;
  ir::Type type;               // of the terms
  ir::Value* first = nullptr;  // this and the length are i32 values on the host
  ir::Value* length = nullptr;
  int capacity = 0;       // the version assumes that the length is no more
  bool lanesMeet = true;  // whether two SIMD lanes may update one element at once
  int replicas = 1;       // threads that use different ones cannot hold each other up
};

struct Workload {
  std::vector<KeyWindow> windows;  // those that are worth a copy for each group
  GroupLayout layout;
  int64_t iterationsPerGroup = 1;
  bool hasTotals = false;
  double loopedLoads = 0;        // from buffers, in the inner loops of an iteration
  bool isFasterInOrder = false;  // on one core, than on all with atomics
};

// The kernel is one whole nest of parallel loops. With no `copyBytes` in the target, nothing is assumed.
Workload surveyWorkload(Version& version, const ReductionTarget& target);

}  // namespace tornado::passes
