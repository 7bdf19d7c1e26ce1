#pragma once

#include <map>
#include <string_view>
#include <unordered_map>

#include "simulator/machine/program.h"
#include "simulator/ptx/syntax.h"

namespace tornado::sim {

struct Symbol {
  enum class Kind : uint8_t {
    kRegister,
    kGlobal,           // value: its address
    kShared,           // value: its number
    kFunction,         // value: its index
    kKernelParameter,  // value: its offset among the parameters
    kFrameVariable,    // value: its offset in the frame
  };
  Kind kind = Kind::kRegister;
  uint64_t value = 0;
  uint32_t bytes = 0;
  Slot slot;
};

// What the functions of a module share while it is being read.
struct ModuleScope {
  Module& module;
  std::unordered_map<std::string_view, Symbol> symbols;
  std::array<std::unordered_map<uint64_t, uint32_t>, 2> constantRows;  // narrow and wide

  Slot constant(uint64_t bits, bool wide);
};

// Collects one function: its nested scopes of names, its frame, and its blocks.
class FunctionBuilder {
 public:
  FunctionBuilder(ModuleScope& scope, Function& function);

  ModuleScope& scope() const { return scope_; }
  Function& function() const { return function_; }

  void openScope();
  void closeScope();
  void declare(std::string_view name, Symbol symbol);
  // A count of n declares name0 up to name<n-1>; 0 declares just the name.
  void declareRegisters(std::string_view name, Type type, uint32_t count);
  Extent declareFrameVariable(std::string_view name, uint32_t bytes, uint32_t alignment, bool addressable);
  std::optional<Symbol> find(std::string_view name) const;

  void defineLabel(std::string_view name);
  void defineTargetList(std::string_view name, std::vector<std::string_view> labels);

  Block& block() { return function_.blocks.back(); }
  uint32_t blockIndex() const { return function_.blocks.size() - 1; }
  // Ends the current block and starts the one that follows it in the text, which is its first successor if it
  // `continues`. Returns the ended block.
  Block& endBlock(Exit exit, const Op& control, bool continues);
  // Makes the label, or each label of the list, a further successor of the current block.
  void addTarget(std::string_view label);
  void addTargetList(std::string_view name);

  void finish();

 private:
  struct Name {
    std::string_view text;
    uint32_t count;
    Symbol symbol;
  };
  struct Scope {
    uint32_t id;
    size_t names;
    uint32_t frameTop;
  };
  struct Jump {
    uint32_t block;
    uint32_t scope;
    std::string_view label;
  };

  ModuleScope& scope_;
  Function& function_;
  std::vector<Name> names_;
  std::vector<Scope> scopes_{{}};
  std::vector<uint32_t> scopeParents_{0};
  uint32_t frameTop_ = 0;
  std::map<std::pair<uint32_t, std::string_view>, uint32_t> labels_;
  std::map<std::string_view, std::vector<std::string_view>> targetLists_;
  std::vector<Jump> jumps_;
};

constexpr uint32_t alignUp(uint32_t value, uint32_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

}  // namespace tornado::sim
