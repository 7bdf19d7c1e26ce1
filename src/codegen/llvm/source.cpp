#include "codegen/llvm/source.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "codegen/llvm/arithmetic.h"
#include "codegen/llvm/scalar_memory.h"
#include "codegen/llvm/vector_memory.h"
#include "codegen/llvm/work.h"
#include "codegen/llvm/writer.h"
#include "support/error.h"

namespace tornado::codegen::llvm {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr size_t kCacheLine = 64;

// The memories of one space that a function has to itself, in the order of their first accesses, and with those.
std::vector<const Op*> firstAccesses(const ir::Function& function, ir::Space space) {
  std::set<const ir::Memory*> seen(function.buffers.begin(), function.buffers.end());
  std::vector<const Op*> found;
  ir::walk(function.body, [&](const Op& op) {
    if (op.memory != nullptr && op.memory->space == space && seen.insert(op.memory).second) found.push_back(&op);
  });
  return found;
}

size_t paddedBytes(const ir::Memory& memory) {
  return (static_cast<size_t>(memory.length) * memory.element.bytes() + kCacheLine - 1) / kCacheLine * kCacheLine;
}

// Where a Work holds the op's value, if it is one of those that stay the same for a call.
std::optional<size_t> placeInWork(const Op& op) {
  const auto along = [&](size_t start) { return start + op.get<attr::Axis>().axis * sizeof(int32_t); };
  switch (op.code) {
    case RangeBegin: return along(offsetof(Work, begin));
    case RangeEnd: return along(offsetof(Work, end));
    case GroupId: return along(offsetof(Work, groupId));
    case GroupSize: return along(offsetof(Work, groupSize));
    case GroupCount: return along(offsetof(Work, groupCount));
    default: return std::nullopt;
  }
}

std::string returnType(const ir::Function& routine) {
  if (routine.results.size() < 2) return routine.results.empty() ? "void" : typeName(routine.results[0]);
  return fmt::format("{{ {} }}", fmt::join(routine.results | std::views::transform(typeName), ", "));
}

class FunctionPrinter {
 public:
  FunctionPrinter(const ir::Module& module, const ir::Function& function, const std::vector<std::string>& routines,
                  Globals& globals)
      : module_(module), function_(function), routines_(routines), out_(globals) {}

  std::string kernel(std::string_view symbol) {
    work_ = out_.fresh("ptr", "work");
    readArguments();
    return fmt::format("define void @{}({}) #0 {{\n{}}}\n\n", symbol, work_, body());
  }

  std::string routine(std::string_view symbol) {
    std::vector<Operand> parameters;
    for (const ir::Memory* buffer : function_.buffers)
      out_.bind(buffer, parameters.emplace_back(out_.fresh("ptr", buffer->name)));
    for (const ir::Value* parameter : function_.parameters)
      out_.bind(parameter, parameters.emplace_back(out_.fresh(typeName(parameter->type), parameter->name)));
    return fmt::format("define internal fastcc {} @{}({}) {}#0 {{\n{}}}\n\n", returnType(function_), symbol,
                       fmt::join(parameters, ", "), function_.isRare ? "cold noinline " : "", body());
  }

 private:
  // Where the jumps to a control op go.
  struct Exits {
    llvm::Block* done = nullptr;
    llvm::Block* again = nullptr;
    std::string loopInfo;
  };

  std::string body() {
    allocateArrays();
    region(function_.body);
    return out_.text();
  }

  Operand advance(const Operand& start, size_t bytes, std::string_view name = "at") {
    out_.nameResults(name);
    return bytes == 0 ? start : out_.compute("ptr", "getelementptr i8, {}, i64 {}", start, bytes);
  }

  std::string workTag() const { return out_.globals().aliasTag("the work"); }

  Operand read(const Operand& start, size_t bytes, const std::string& type, std::string_view name) {
    const Operand address = advance(start, bytes);
    out_.nameResults(name);
    return out_.compute(type, "load {}, {}, !tbaa {}", type, address, workTag());
  }

  void bindOwn(const ir::Memory* memory, const Operand& start) {
    out_.bind(memory, start, out_.globals().aliasTag(start.name));
  }

  void readArguments() {
    const Operand buffers = read(work_, offsetof(Work, buffers), "ptr", "buffers");
    for (size_t i = 0; const ir::Memory* buffer : function_.buffers)
      bindOwn(buffer, read(buffers, sizeof(void*) * i++, "ptr", buffer->name));
    const Operand scalars = read(work_, offsetof(Work, scalars), "ptr", "scalars");
    // A value's bytes come first in its Bits.
    for (size_t i = 0; const ir::Value* parameter : function_.parameters) {
      const std::string type = typeName(parameter->type);
      const Operand bits =
          read(scalars, sizeof(ir::Bits) * i++, parameter->type.isBool() ? "i8" : type, parameter->name);
      out_.bind(parameter, out_.cast("trunc", bits, type));
    }
    for (size_t offset = 0; const Op* op : firstAccesses(function_, ir::Space::Shared)) {
      const Operand shared = read(work_, offsetof(Work, shared), "ptr", offset == 0 ? op->memory->name : "shared");
      bindOwn(op->memory, advance(shared, offset, op->memory->name));
      offset += paddedBytes(*op->memory);
    }
    std::map<size_t, Operand> known;
    ir::walk(function_.body, [&](const Op& op) {
      const std::optional<size_t> place = placeInWork(op);
      if (!place) return;
      if (!known.contains(*place)) {
        const std::string name = fmt::format("{}_{}", info(op.code).mnemonic, "xyz"[op.get<attr::Axis>().axis]);
        known[*place] = read(work_, *place, "i32", name);
      }
      out_.bind(op.result(), known[*place]);
    });
  }

  void allocateArrays() {
    for (const Op* op : firstAccesses(function_, ir::Space::Private)) {
      const ir::Memory* memory = op->memory;
      const std::string element = typeName(memory->element);
      out_.nameResults(memory->name);
      if (op->code == Get || op->code == Set) {
        out_.bind(memory, out_.compute("ptr", "alloca {}", element));
        // It may be read before it is set.
        out_.line("store {}, {}", constant(memory->element, 0), out_.start(memory));
      } else {
        bindOwn(memory,
                out_.compute("ptr", "alloca [{} x {}], align {}", std::max(memory->length, 1), element, kCacheLine));
      }
    }
  }

  void region(const ir::Region& region) {
    for (const Op* op : region.ops) {
      noteLine(*op);
      out_.nameResults(op->results.empty() ? "" : op->result()->name);
      if (op->code == Block || op->code == If || op->code == Loop) {
        if (!control(*op)) return;
      } else if (!spell(*op)) {
        fail(ErrorKind::Internal, "legalisation left {}{}, which the CPU device cannot spell{}",
             info(op->code).mnemonic, op->results.empty() ? "" : " of " + toString(op->result()->type),
             ir::callChain(op->location));
      }
    }
  }

  void noteLine(const Op& op) {
    const ir::Location* location = ir::userLocation(op.location);
    if (location == nullptr || location->line <= 0 || location->file.empty() || op.isTerminator()) return;
    std::string place = fmt::format("{}:{}", location->file, location->line);
    std::ranges::replace_if(place, [](char c) { return c < ' ' || c > '~'; }, '_');
    if (place != std::exchange(place_, place)) out_.line("; {}", place);
  }

  bool spell(const Op& op) {
    if (op.isTerminator()) {
      terminate(op);
    } else if (op.code == Call) {
      call(op);
    } else if (!spellVectorAccess(op, out_) && !spellOnWork(op)) {
      if (op.memory != nullptr) return spellScalarAccess(op, out_);
      const std::optional<Operand> result = op.results.size() == 1 ? spellArithmetic(op, out_) : std::nullopt;
      if (!result) return false;
      out_.bind(op.result(), *result);
    }
    return true;
  }

  bool spellOnWork(const Op& op) {
    if (work_.name.empty()) return false;
    const auto number = [](int value) { return constant(ir::kI32, value); };
    const auto callBack = [&](size_t place, std::vector<Operand> arguments, const std::string& facts = {}) {
      arguments.insert(arguments.begin(), work_);
      const Operand function = read(work_, place, "ptr", info(op.code).mnemonic);
      out_.line("call void {}({}){}", function.name, fmt::join(arguments, ", "), facts);
    };
    if (op.code == FirstFault) {
      out_.bind(op.result(), read(work_, offsetof(Work, firstFault), "i32", "first_fault"));
    } else if (op.code == Report) {
      std::vector<Operand> arguments = out_.operands(op);
      arguments.insert(arguments.begin(), number(op.get<attr::Fault>().site));
      callBack(offsetof(Work, fault), arguments, " cold, !tbaa " + workTag());
    } else if (op.code == Barrier || op.code == WarpBarrier) {
      callBack(offsetof(Work, barrier), {});
    } else if (op.code == WarpExchange) {
      callBack(offsetof(Work, exchange), {out_.start(op.memory), number(op.memory->element.bytes())});
    } else if (op.code == WarpShift) {
      callBack(offsetof(Work, shift),
               {out_.start(op.memory), number(op.memory->element.bytes()), number(op.get<attr::Lanes>().offset)});
    } else {
      return placeInWork(op).has_value();
    }
    return true;
  }

  void call(const Op& op) {
    const size_t routine = op.get<attr::Call>().routine;
    std::vector<Operand> arguments = out_.operands(op);
    if (op.memory != nullptr) arguments.insert(arguments.begin(), out_.start(op.memory));
    const std::string type = returnType(module_.routines[routine]);
    const std::string text =
        fmt::format("call fastcc {} @{}({})", type, routines_[routine], fmt::join(arguments, ", "));
    if (op.results.empty()) return out_.line("{}", text);
    const Operand all = out_.compute(type, "{}", text);
    if (op.results.size() == 1) return out_.bind(op.result(), all);
    for (size_t i = 0; const ir::Value* result : op.results) {
      out_.nameResults(result->name);
      out_.bind(result, out_.compute(typeName(result->type), "extractvalue {}, {}", all, i++));
    }
  }

  // False if nothing comes to its end.
  bool control(const Op& op) {
    Exits& exits = exits_[&op];
    exits.done = &out_.newBlock("done", op.results);
    if (op.code == Loop) {
      exits.again = &out_.newBlock("loop", op.body().arguments);
      if (const int count = op.get<attr::Loop>().unroll)
        exits.loopInfo =
            ", !llvm.loop " + out_.globals().loopNode(fmt::format(R"(!"llvm.loop.unroll.count", i32 {})", count));
      out_.jump(*exits.again, out_.operands(op));
      out_.enter(*exits.again);
    }
    if (op.code == If) {
      branch(op);
    } else {
      region(op.body());
    }
    if (exits.done->isReached) out_.enter(*exits.done);
    return exits.done->isReached;
  }

  void branch(const Op& op) {
    const auto onlyBreaks = [&](int arm) {
      const Op& first = *op.regions[arm].ops.front();
      return first.code == Break && first.operands.empty();
    };
    const auto blockOf = [&](int arm, std::string_view name) {
      return onlyBreaks(arm) ? exits_.at(op.regions[arm].terminator()->target).done : &out_.newBlock(name);
    };
    const std::array blocks{blockOf(0, "then"), blockOf(1, "else")};
    out_.branch(out_.operand(op.operands[0]), *blocks[0], *blocks[1], op.is(&attr::If::isRare));
    for (const int arm : {0, 1}) {
      if (onlyBreaks(arm)) continue;
      out_.enter(*blocks[arm]);
      region(op.regions[arm]);
    }
  }

  void terminate(const Op& op) {
    const std::vector<Operand> values = out_.operands(op);
    if (op.code == Break) return out_.jump(*exits_.at(op.target).done, values);
    if (op.code == Continue) return out_.jump(*exits_.at(op.target).again, values, exits_.at(op.target).loopInfo);
    if (op.code == Unreachable) return out_.line("unreachable");
    if (values.empty()) return out_.line("ret void");
    if (values.size() == 1) return out_.line("ret {}", values[0]);
    Operand all{returnType(function_), "poison"};
    for (size_t i = 0; i < values.size(); i++)
      all = out_.compute(all.type, "insertvalue {}, {}, {}", all, values[i], i);
    out_.line("ret {}", all);
  }

  const ir::Module& module_;
  const ir::Function& function_;
  const std::vector<std::string>& routines_;  // their symbols
  Writer out_;
  Operand work_;       // only a kernel has one
  std::string place_;  // in the user's source
  std::unordered_map<const Op*, Exits> exits_;
};

}  // namespace

Source generate(const ir::Module& module) {
  Source source;
  Names names;
  // The suffix keeps a kernel from being taken for a function that LLVM knows, such as `floor`.
  for (const ir::Function& kernel : module.kernels) source.symbols.push_back(names.fresh(kernel.name + "_kernel"));
  std::vector<std::string> routines;
  routines.reserve(module.routines.size());
  for (const ir::Function& routine : module.routines) routines.push_back(names.fresh("tornado_" + routine.name));

  Globals globals;
  for (size_t i = 0; i < module.kernels.size(); i++)
    source.text += FunctionPrinter(module, module.kernels[i], routines, globals).kernel(source.symbols[i]);
  for (size_t i = 0; i < routines.size(); i++)
    source.text += FunctionPrinter(module, module.routines[i], routines, globals).routine(routines[i]);
  source.text += "attributes #0 = { nounwind \"probe-stack\"=\"inline-asm\" }\n\n" + globals.text();
  return source;
}

size_t sharedBytes(const ir::Function& kernel) {
  size_t bytes = 0;
  for (const Op* op : firstAccesses(kernel, ir::Space::Shared)) bytes += paddedBytes(*op->memory);
  return bytes;
}

}  // namespace tornado::codegen::llvm
