// NVTX ranges, by which Nsight Systems shows graphs and tasks. They do nothing unless such a tool started the process.
#pragma once

#include <string>

namespace tornado::runtime {

// Ranges nest, and end on the thread on which they began.
void beginToolRange(const std::string& name);
void endToolRange();

class ToolRange {
 public:
  explicit ToolRange(const std::string& name) { beginToolRange(name); }
  ~ToolRange() { endToolRange(); }
  ToolRange(const ToolRange&) = delete;
  ToolRange& operator=(const ToolRange&) = delete;
};

}  // namespace tornado::runtime
