// Tells perf the names of kernels. It reads those of code that has no file from /tmp/perf-PID.map.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace tornado::cpu {

// Whether perf started this process, or tornado.cpu.perf.map is set. The file outlives the process.
bool wantsPerfMap();

// A file that cannot be written is one warning.
void addToPerfMap(std::string_view name, std::span<const std::byte> code);

}  // namespace tornado::cpu
