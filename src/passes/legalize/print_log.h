// Kernels print by appending records to Module::printLog, an i64 buffer, and the host formats them. So the text is
// Java's own, in the order of the iterations and up to the first that faults, on every device.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

// Replaces the kernels' `print` ops. Precondition: the kernels are outlined.
void lowerPrints(ir::Module& module);

struct PrintRecord {
  int site = 0;
  std::vector<ir::Bits> values;
};

struct PrintedOutput {
  std::vector<PrintRecord> records;
  bool overflowed = false;  // the log was full, so some records are missing
};

// The runtime zeroes the log's element 0 before launching a kernel that takes it. Afterwards that element is the
// number of elements that the kernel wanted to write after it; `log` holds as many of these as fit, and element 0.
PrintedOutput decodePrintLog(const ir::Module& module, std::span<const int64_t> log);

}  // namespace tornado::passes
