// Lets a pass say that it applied, for tornado.print.optimizations. The fuzzer counts these, to show what it covered.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace tornado {

// Gathers this thread's remarks for as long as it lives.
class Remarks {
 public:
  Remarks() : outer_(std::exchange(current(), this)) {}
  Remarks(const Remarks&) = delete;
  Remarks& operator=(const Remarks&) = delete;
  ~Remarks() { current() = outer_; }

  const std::set<std::string>& all() const { return all_; }

 private:
  friend void remark(std::string_view optimization);

  static Remarks*& current() {
    static thread_local Remarks* innermost = nullptr;
    return innermost;
  }

  Remarks* outer_;
  std::set<std::string> all_;
};

// `optimization` is a short fixed name with no comma, such as "wide accesses".
inline void remark(std::string_view optimization) {
  if (Remarks* remarks = Remarks::current()) remarks->all_.emplace(optimization);
}

}  // namespace tornado
