// The text of one function of LLVM IR: its names, types, instructions and blocks.
#pragma once

#include <fmt/format.h>

#include <deque>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/ir.h"

namespace tornado::codegen::llvm {

// A value of LLVM's. It is formatted with its type, as in "i32 %sum".
struct Operand {
  std::string type;
  std::string name;  // or a constant
};

}  // namespace tornado::codegen::llvm

template <>
struct fmt::formatter<tornado::codegen::llvm::Operand> : formatter<string_view> {
  auto format(const tornado::codegen::llvm::Operand& operand, format_context& context) const {
    return fmt::format_to(context.out(), "{} {}", operand.type, operand.name);
  }
};

namespace tornado::codegen::llvm {

// "<8 x i16>". A bool is an i1.
std::string typeName(ir::Type type);
std::string vectorOf(std::string_view element, int lanes);  // the element itself for one lane
// "v8i16", as in the names of intrinsics.
std::string suffix(ir::Type type);
Operand constant(ir::Type type, ir::Bits bits);
Operand integers(std::span<const int> lanes);  // a vector of i32

// Makes any text a unique identifier: "sum", then "sum.2".
class Names {
 public:
  std::string fresh(std::string_view hint);

 private:
  std::unordered_map<std::string, int> taken_;
};

// What the functions of a module share.
class Globals {
 public:
  void declare(std::string declaration) { declarations_.insert(std::move(declaration)); }
  // Each of these gives a reference such as "!3".
  std::string node(const std::string& operands);  // the same for the same operands
  std::string loopNode(const std::string& property);
  // Accesses that have different tags never overlap.
  std::string aliasTag(std::string_view name);

  std::string text() const;

 private:
  std::set<std::string> declarations_;
  std::vector<std::string> nodes_;
  std::unordered_map<std::string, size_t> numbers_;
};

struct Block {
  struct Phi {
    Operand result;
    std::string sources;
  };
  std::string label;
  std::vector<Phi> phis;
  std::string instructions;
  bool isReached = false;
};

class Writer {
 public:
  explicit Writer(Globals& globals);

  Globals& globals() const { return globals_; }

  Operand operand(const ir::Value* value) const;
  std::vector<Operand> operands(const ir::Op& op) const;
  void bind(const ir::Value* value, Operand operand) { values_[value] = std::move(operand); }
  // What the next results are called.
  void nameResults(std::string_view hint) { hint_ = hint; }
  Operand fresh(std::string type, std::string_view hint);

  // An instruction with a result of that type.
  template <typename... Arguments>
  Operand compute(std::string type, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return addResult(std::move(type), fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  // An instruction without one.
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    addLine(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  Operand cast(std::string_view instruction, const Operand& value, const std::string& type);
  // Declares and calls "llvm.<name>". Its type may be "void". One that accesses a memory names it.
  Operand intrinsic(const std::string& type, std::string_view name, const std::vector<Operand>& arguments,
                    const ir::Memory* memory = nullptr);
  Operand splat(const Operand& value, int lanes);
  // Those lanes of `first` followed by `second`, which have lanes of type `element`.
  Operand shuffle(ir::Scalar element, const Operand& first, const Operand& second, std::span<const int> lanes);

  // With a tag, its accesses overlap only those with the same tag, or with none.
  void bind(const ir::Memory* memory, Operand start, std::string aliasTag = {});
  const Operand& start(const ir::Memory* memory) const { return memories_.at(memory).start; }
  // Of the element at index + offset, which may be out of bounds. A vector of indices gives a vector of pointers.
  Operand address(const ir::Memory* memory, const ir::Value* index, int64_t offset = 0);
  // These assume no more alignment than the memory is sure to have. What is loaded is never undefined.
  Operand load(const ir::Memory* memory, const std::string& type, const Operand& address);
  void store(const ir::Memory* memory, const Operand& value, const Operand& address);
  std::string aliasInfo(const ir::Memory* memory) const;  // to append to any other access
  // From elements of that type to values, and back. They change only narrow ones.
  Operand widen(const Operand& elements, ir::Type type);
  Operand narrow(const Operand& values, ir::Type type);

  // Its phis have these types. It takes its place in the text when it is entered.
  Block& newBlock(std::string_view hint, const std::vector<ir::Value*>& phis = {});
  void enter(Block& block);
  void jump(Block& to, const std::vector<Operand>& values = {}, std::string_view metadata = {});
  void branch(const Operand& condition, Block& then, Block& otherwise, bool isRare = false);

  std::string text() const;

 private:
  struct Place {
    Operand start;
    std::string aliasTag;
  };

  Operand addResult(std::string type, std::string_view instruction);
  void addLine(std::string_view instruction);

  Globals& globals_;
  Names names_;
  std::string hint_;
  std::unordered_map<const ir::Value*, Operand> values_;
  std::unordered_map<const ir::Memory*, Place> memories_;
  std::deque<Block> blocks_;
  std::vector<Block*> entered_;
};

}  // namespace tornado::codegen::llvm
