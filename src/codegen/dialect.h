// What differs between the C-family targets. The defaults are scalar C with Java's meaning.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/expression.h"
#include "codegen/namer.h"
#include "ir/ir.h"

namespace tornado::codegen {

class Printer;

// A definition that the prelude includes only if its name is used, by a kernel or by a later helper.
struct Helper {
  std::string name;  // starts with "java_" or "tornado_", as no user's name does
  std::string source;
};

// Where OpenCL C is not C.
struct Spelling {
  std::string_view signedLong = "long long";
  std::string_view unsignedLong = "unsigned long long";
  std::string_view longSuffix = "LL";
  std::string_view floatSuffix = "f";  // of a math function's name
  bool isCpp = false;                  // so a function with no result may return the call of another

  std::string_view signedName(ir::Type type) const { return type.isWide() ? signedLong : "int"; }
  std::string_view unsignedName(ir::Type type) const { return type.isWide() ? unsignedLong : "unsigned"; }
};

class Dialect {
 public:
  explicit Dialect(Spelling spelling = {}) : spelling_(spelling) {}
  virtual ~Dialect() = default;

  // Knows the names that this dialect reserves.
  virtual Namer namer() const { return Namer(); }
  // Whether a kernel may have this name without meeting one of the functions that the device's compiler declares.
  virtual bool isSafeSymbol(std::string_view name) const { return name.find('_') != std::string_view::npos; }

  bool isCpp() const { return spelling_.isCpp; }

  virtual std::string typeName(ir::Type type) const;
  virtual Expression constant(const ir::Value& value) const;
  // The result of an op that has one. Operands are in their signed types unless the op is wrapping arithmetic.
  virtual Expression expression(const ir::Op& op, std::span<const Expression> operands, Printer& printer) const;
  // Prints the op and returns true, or returns false to leave it to the printer, which knows structured control,
  // `store`, `clear`, and ops that expression() can spell.
  virtual bool statement(const ir::Op& op, Printer& printer) const = 0;
  // Prints a whole kernel or routine: its signature, the declarations of its memories, and printer.region(its body).
  virtual void function(const ir::Function& kernel, Printer& printer) const = 0;
  virtual void routine(const ir::Function& routine, Printer& printer) const = 0;
  // In an order in which each needs only earlier ones.
  virtual std::vector<Helper> helpers() const = 0;

  Expression unsignedComparison(const ir::Op& op, const Expression& left, std::string_view symbol,
                                const Expression& right) const;

 protected:
  // The scalar helpers that the default expression() calls and plain C can define, each declared with `qualifiers`.
  // A dialect adds java_<mnemonic>_<operand type> for popcount, clz, ctz, dp4a, bitcast, half_to_float and
  // float_to_half, or spells those ops itself. Math functions are called by their C names.
  static std::vector<Helper> portableHelpers(std::string_view qualifiers, const Spelling& spelling = {});

 private:
  Spelling spelling_;
};

}  // namespace tornado::codegen
