#include "backends/cpu/loader/debugger.h"

#include <mutex>
#include <utility>

namespace tornado::cpu {

struct DebuggerList {
  enum class Action : uint32_t { None, Add, Remove };

  uint32_t version = 1;
  Action action = Action::None;
  DebuggerLink* changed = nullptr;
  DebuggerLink* first = nullptr;
};

// A debugger looks for this pair in each library, and keeps a breakpoint on the function.
// NOLINTBEGIN(bugprone-reserved-identifier): the debuggers choose the names
extern "C" {
[[gnu::visibility("default")]] constinit DebuggerList __jit_debug_descriptor;
[[gnu::visibility("default"), gnu::noinline]] void __jit_debug_register_code() { asm volatile("" ::: "memory"); }
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

std::mutex listMutex;

void announce(DebuggerList::Action action, DebuggerLink& link) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.changed = &link;
  __jit_debug_register_code();
}

}  // namespace

DebuggerEntry::DebuggerEntry(std::string object)
    : object_(std::move(object)), link_{nullptr, nullptr, object_.data(), object_.size()} {
  const std::scoped_lock lock(listMutex);
  link_.next = std::exchange(__jit_debug_descriptor.first, &link_);
  if (link_.next != nullptr) link_.next->previous = &link_;
  announce(DebuggerList::Action::Add, link_);
}

DebuggerEntry::~DebuggerEntry() {
  const std::scoped_lock lock(listMutex);
  (link_.previous != nullptr ? link_.previous->next : __jit_debug_descriptor.first) = link_.next;
  if (link_.next != nullptr) link_.next->previous = link_.previous;
  announce(DebuggerList::Action::Remove, link_);
}

}  // namespace tornado::cpu
