// A place from which a part of a kernel is looked at before it runs, and where the ends of its ranges are computed: the
// host, or the kernel itself in front of a loop.
#pragma once

#include <vector>

#include "passes/specialize/version.h"

namespace tornado::passes {

class Vantage {
 public:
  explicit Vantage(ir::Module& module) : module(module) {}
  Vantage(const Vantage&) = delete;
  Vantage& operator=(const Vantage&) = delete;
  virtual ~Vantage() = default;

  // A value of the kernel as it is computed here. Null if it varies within the part.
  virtual ir::Value* find(ir::Value* value) = 0;
  virtual ir::Value* apply(ir::Opcode code, std::vector<ir::Value*> operands) = 0;
  virtual ir::Value* convert(ir::Value* value, ir::Type type) = 0;
  // Whether a condition that is computed here is expected to fail.
  virtual bool doubts(const ir::Value* condition) = 0;

  ir::Value* i64(int64_t value) { return module.constant(ir::kI64, value); }
  // Null if an operand is.
  ir::Value* both(ir::Opcode code, ir::Value* a, ir::Value* b) {
    return a != nullptr && b != nullptr ? apply(code, {a, b}) : nullptr;
  }
  // The other operand if one is null.
  ir::Value* either(ir::Opcode code, ir::Value* a, ir::Value* b) {
    if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
    return apply(code, {a, b});
  }

  ir::Module& module;
};

class HostVantage final : public Vantage {
 public:
  explicit HostVantage(Version& version) : Vantage(version.module), version_(version) {}

  ir::Value* find(ir::Value* value) override { return version_.onHost(value); }
  ir::Value* apply(ir::Opcode code, std::vector<ir::Value*> operands) override {
    return version_.host(code, std::move(operands));
  }
  ir::Value* convert(ir::Value* value, ir::Type type) override { return version_.convert(value, type); }
  bool doubts(const ir::Value* condition) override { return version_.expected(condition) == 0; }

 private:
  Version& version_;
};

}  // namespace tornado::passes
