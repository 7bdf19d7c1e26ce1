// Sorts the values of a loop's body by what can make them differ between iterations.
#pragma once

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

class Uniformity {
 public:
  // Which loads give data.
  enum class Data : uint8_t { All, Written };

  explicit Uniformity(const ir::Region& body, Data data = Data::All);

  // The same wherever and whenever the body uses it. That includes what it loads from one place that it never writes.
  bool isFixed(const ir::Value* value) const { return !varying_.contains(value); }
  // Computed from, or chosen by, something that was loaded and is not fixed. A counter whose bound alone is such a
  // value does not come from the data.
  bool comesFromData(const ir::Value* value);
  const MemorySet& written() const { return written_; }

 private:
  bool spreadData(const ir::Region& region);

  const ir::Region& body_;
  Data source_;
  MemorySet written_;
  ValueSet varying_;
  ValueSet data_;
  bool knowsData_ = false;
  std::unordered_map<const ir::Op*, const ir::Op*> firstContinue_;
  std::unordered_set<const ir::Op*> branchingOnData_;
};

}  // namespace tornado::passes
