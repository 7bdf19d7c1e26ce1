// What CUDA C and OpenCL C have in common: a kernel is the program of one thread in a grid.
//
// A kernel's parameters are its buffers, then its scalars, then, if canFault(), a pointer to a runtime::FaultRecord and
// the launch's number as an int; parameters.h says what happens if those are too many.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/dialect.h"
#include "codegen/parameters.h"
#include "ir/fault_flag.h"
#include "ir/ir.h"

namespace tornado::codegen {

inline constexpr int64_t kArrayAlignment = 16;

using ir::canFault;
// Of the kernel's shared or private arrays, each aligned.
int64_t bytesIn(ir::Space space, const ir::Function& kernel);
bool synchronises(const ir::Function& kernel);

struct PreludeFunction {
  std::string_view result;
  std::string_view name;
  std::string_view rest;
};

// Each replaces the helper that has its name, if there is one.
void addFunctions(std::vector<Helper>& helpers, std::span<const PreludeFunction> functions,
                  std::string_view qualifiers);

class GpuDialect : public Dialect {
 public:
  using Dialect::Dialect;

  // The launch's number and volatile loads.
  Expression expression(const ir::Op& op, std::span<const Expression> operands, Printer& printer) const override;
  // Wide accesses and volatile stores.
  bool statement(const ir::Op& op, Printer& printer) const override;

 protected:
  virtual std::string vectorType(ir::Type element, size_t count) const = 0;
  // What is written before the components, which are in parentheses.
  virtual std::string vectorMaker(const std::string& type) const = 0;
  // What a pointer's type starts with.
  virtual std::string_view addressSpace(ir::Space /*space*/) const { return {}; }
  // Of a scalar that is passed, or of a buffer's elements.
  virtual std::string parameterType(ir::Type type) const { return typeName(type); }
  virtual ParameterRules parameterRules() const = 0;

  // Prints the signature and the opening brace.
  void openKernel(std::string_view start, std::string_view restrict, Printer& printer) const;
  // Prints all of a routine. `start` stands before its result's type, and `pointee` before its buffer's.
  void printRoutine(std::string_view start, std::string_view pointee, Printer& printer) const;
  // The shared and private arrays that the kernel uses, in the order in which they were made.
  static std::vector<const ir::Memory*> arraysOf(const ir::Function& kernel);
  // What an atomic or volatile op accesses, with a cast if the memory is not declared as the op takes it.
  Expression cell(const ir::Op& op, const Expression& index, Printer& printer) const;

 private:
  void wideLoad(const ir::Op& op, Printer& printer) const;
  void wideStore(const ir::Op& op, Printer& printer) const;
};

}  // namespace tornado::codegen
