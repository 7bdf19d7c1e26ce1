#include "codegen/llvm/scalar_memory.h"

#include <vector>

namespace tornado::codegen::llvm {
namespace {

using ir::Op;
using enum ir::Opcode;

// Each of these two gives the old element.
Operand updateLocked(const Op& op, const Operand& address, const std::vector<Operand>& values, Writer& out) {
  const std::string& type = values[0].type;
  if (op.code != AtomicCas) {
    const char* operation = op.code == AtomicExchange ? "xchg" : op.memory->element.isFloat() ? "fadd" : "add";
    return out.compute(type, "atomicrmw {} {}, {} seq_cst", operation, address, values[0]);
  }
  const Operand outcome = out.compute(fmt::format("{{ {}, i1 }}", type), "cmpxchg {}, {}, {} seq_cst seq_cst", address,
                                      values[0], values[1]);
  return out.compute(type, "extractvalue {}, 0", outcome);
}

Operand updatePlainly(const Op& op, const Operand& address, const std::vector<Operand>& values, Writer& out) {
  const std::string& type = values[0].type;
  Operand old = out.load(op.memory, type, address);
  Operand next = values.back();
  if (op.code == AtomicAdd) {
    next = out.compute(type, "{} {}, {}", op.memory->element.isFloat() ? "fadd" : "add", old, next.name);
  } else if (op.code == AtomicCas) {
    next = out.compute(type, "select {}, {}, {}", out.compute("i1", "icmp eq {}, {}", old, values[0].name), next, old);
  }
  out.store(op.memory, next, address);
  return old;
}

void accessElements(const Op& op, Writer& out) {
  const ir::Type element = op.memory->element;
  const auto address = [&](size_t offset) {
    return out.address(op.memory, op.operands[0], static_cast<int64_t>(offset));
  };
  std::vector<Operand> values;
  for (size_t i = 1; i < op.operands.size(); i++) values.push_back(out.narrow(out.operand(op.operands[i]), element));
  if (isAtomic(op.code)) {
    // A group runs on one core, so its own memory needs no locked instruction.
    const auto update = op.memory->isGlobal() ? updateLocked : updatePlainly;
    return out.bind(op.result(), out.widen(update(op, address(0), values, out), element));
  }
  for (size_t i = 0; i < values.size(); i++) out.store(op.memory, values[i], address(i));
  for (size_t i = 0; i < op.results.size(); i++)
    out.bind(op.results[i], out.widen(out.load(op.memory, typeName(element), address(i)), element));
}

}  // namespace

bool spellScalarAccess(const Op& op, Writer& writer) {
  const ir::Memory& memory = *op.memory;
  if (op.code == Get) {
    const std::string type = typeName(memory.element);
    writer.bind(op.result(), writer.compute(type, "load {}, {}", type, writer.start(&memory)));
  } else if (op.code == Set) {
    writer.line("store {}, {}", writer.operand(op.operands[0]), writer.start(&memory));
  } else if (op.code == Clear) {
    const Operand bytes = constant(ir::kI64, int64_t{memory.length} * memory.element.bytes());
    writer.intrinsic("void", "memset.p0.i64",
                     {writer.start(&memory), constant(ir::kI8, 0), bytes, constant(ir::kBool, 0)}, &memory);
  } else if (op.code == Address) {
    writer.bind(op.result(), writer.compute("i64", "ptrtoint {} to i64", writer.address(&memory, op.operands[0], 0)));
  } else if (op.code == Load || op.code == Store || isAtomic(op.code)) {
    accessElements(op, writer);
  } else {
    return false;
  }
  return true;
}

}  // namespace tornado::codegen::llvm
