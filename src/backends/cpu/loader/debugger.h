// Shows code to gdb and LLDB through their JIT interface, so that they know its names and can unwind through it.
#pragma once

#include <cstdint>
#include <string>

namespace tornado::cpu {

// The debugger's own layout.
struct DebuggerLink {
  DebuggerLink* next;
  DebuggerLink* previous;
  const char* file;
  uint64_t fileBytes;
};

class DebuggerEntry {
 public:
  // `object` says where its sections are in memory.
  explicit DebuggerEntry(std::string object);
  DebuggerEntry(const DebuggerEntry&) = delete;
  DebuggerEntry& operator=(const DebuggerEntry&) = delete;
  ~DebuggerEntry();

 private:
  std::string object_;
  DebuggerLink link_;
};

}  // namespace tornado::cpu
