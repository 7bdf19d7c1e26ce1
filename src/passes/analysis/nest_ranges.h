// The least and the greatest value of a polynomial over a kernel's `for` ops, as expressions for the host. Each counter
// is replaced by one of its bounds, from the inside out, so `j - i` is above zero where j starts at i + 1.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "passes/analysis/bounds.h"
#include "passes/analysis/subscripts.h"

namespace tornado::passes {

// The polynomials are taken over the integers, and so equal the kernel's wrapped values only modulo 2^32.
class NestRanges {
 public:
  explicit NestRanges(Version& version) : version_(version), bounds_(version) {}

  Subscripts subscripts;

  // A variable's twin stands for the same value in another iteration. Those of `varying` are replaced by their twins.
  static Polynomial::Variable twinOf(Polynomial::Variable variable) { return variable | kTwin; }
  void setVarying(ValueSet varying) { varying_ = std::move(varying); }
  Polynomial inOtherIteration(const Polynomial& polynomial) const;
  // Until clearOrder(): the counter or twin `later` is above `earlier`.
  void setOrder(Polynomial::Variable earlier, Polynomial::Variable later) { order_ = {earlier, later}; }
  void clearOrder() { order_.reset(); }

  // i64 values on the host, or null. They hold if all that is added to `conditions` does.
  ir::Value* least(const Polynomial& polynomial, std::vector<ir::Value*>& conditions);
  ir::Value* greatest(const Polynomial& polynomial, std::vector<ir::Value*>& conditions);
  // Of a polynomial that is the same throughout a launch; otherwise null.
  ir::Value* onHost(const Polynomial& polynomial, std::vector<ir::Value*>& conditions);

  // These two add the conditions under which they hold, and give false if they know none.
  bool isAtLeast(const Polynomial& polynomial, int64_t limit, std::vector<ir::Value*>& conditions);
  // So that the kernel's value of it has not wrapped.
  bool fitsInt(const Polynomial& polynomial, std::vector<ir::Value*>& conditions);

  // Makes the conditions requirements of the version, if all are expected to hold.
  bool assumeAll(const std::vector<ir::Value*>& conditions);

 private:
  static constexpr Polynomial::Variable kTwin = 1U << 31;

  ir::Value* valueOf(Polynomial::Variable variable) const { return subscripts.valueOf(variable & ~kTwin); }
  ir::Value* hostValueOf(Polynomial::Variable variable);
  std::optional<Polynomial::Variable> innermostOf(const Polynomial& polynomial);
  int depthOf(Polynomial::Variable variable);
  std::optional<Polynomial> endOf(Polynomial::Variable variable, bool isUpper, std::vector<ir::Value*>& conditions);

  Version& version_;
  BoundsAnalysis bounds_;
  ValueSet varying_;
  std::optional<std::pair<Polynomial::Variable, Polynomial::Variable>> order_;
  std::map<Polynomial::Variable, ir::Value*> hostValues_;  // variables that stand for ends of ranges
  std::unordered_map<const ir::Value*, int> depths_;       // of counters
  int effort_ = 0;
  int nesting_ = 0;
};

}  // namespace tornado::passes
