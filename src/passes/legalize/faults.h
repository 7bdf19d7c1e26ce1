// Turns a GPU kernel's checks into plain ops. A kernel must not trap, so a thread whose check fails writes the fault to
// the launch's runtime::FaultRecord, and ends:
//   check [site=3] %ok, %i, %n     becomes     if [rare] (not %ok) {
//                                                call fault @record %launch, 3, %i, %n, %order
//                                                return
//                                              }
// Many threads may fail, so each gives its place in the JVM's order, and the routine keeps the earliest. The thread
// also raises the flags that stop its group (group_flags.h) and the launches behind it (ir/fault_flag.h).
//
// In CUDA C all that a failing thread does is one inner routine of the kernel, so that a check reads as one short line.
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

namespace tornado::passes {

// Precondition: the kernels still have their `parallel` ops, and for OpenCL have been through passes/converge.
void lowerFaults(ir::Module& module, const ir::Target& target);

}  // namespace tornado::passes
