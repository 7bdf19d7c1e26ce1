// Linear inequalities between the values of a kernel, such as k < i. Intervals lose these: they take i - k - 1 to be
// negative when i is least and k greatest. Adding the inequality to the sum cancels both variables, and leaves 0.
#pragma once

#include <map>
#include <vector>

#include "passes/analysis/vantage.h"

namespace tornado::passes {

// A sum of values with small factors, in the integers.
struct LinearSum {
  struct Earlier {
    bool operator()(const ir::Value* a, const ir::Value* b) const { return a->id < b->id; }
  };

  // Adds `factor` times the other.
  LinearSum& add(const LinearSum& other, int64_t factor);

  std::map<ir::Value*, int64_t, Earlier> terms;
  int64_t constant = 0;
  // Unless empty, the sum stands for what it does only if these hold. They are computed at the vantage.
  std::vector<ir::Value*> conditions;
};

class Relations {
 public:
  explicit Relations(Vantage& vantage) : vantage_(vantage) {}

  // Sees through the arithmetic that cannot overflow.
  LinearSum sumOf(ir::Value* value, int depth = 0);
  // That the sum is not negative. Returns whether that says more than an interval does.
  bool learn(LinearSum sum);
  size_t size() const { return known_.size(); }
  void forgetSince(size_t size) { known_.resize(size); }

  // Sums that are no less than this one, and in which some of its variables have cancelled.
  std::vector<LinearSum> above(const LinearSum& sum);

 private:
  struct Relation {
    LinearSum sum;
    ir::Value* latest = nullptr;  // of its variables: the one that it bounds
  };

  std::vector<ir::Value*> variablesOf(const LinearSum& sum);
  void search(const LinearSum& sum, const ir::Value* before, int depth, std::vector<LinearSum>& found);

  Vantage& vantage_;
  std::vector<Relation> known_;
};

}  // namespace tornado::passes
