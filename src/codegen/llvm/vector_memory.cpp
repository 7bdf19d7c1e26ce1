#include "codegen/llvm/vector_memory.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace tornado::codegen::llvm {
namespace {

using ir::Op;
using ir::Type;
using enum ir::Opcode;

// LLVM 22 takes a masked access's alignment from its pointer, but still reads this older form.
Operand anyAlignment() { return constant(ir::kI32, 1); }

Operand placeOf(const Op& op, Writer& writer) {
  return writer.address(op.memory, op.operands[0], op.get<attr::Lanes>().offset);
}

Operand loadMasked(const Op& op, std::string_view name, const Operand& address, Writer& writer) {
  const Type type = op.result()->type;
  const std::string pointers = op.code == Gather ? fmt::format("v{}p0", type.lanes) : "p0";
  const Operand elements =
      writer.intrinsic(typeName(type), fmt::format("masked.{}.{}.{}", name, suffix(type), pointers),
                       {address, anyAlignment(), writer.operand(op.operands.back()), constant(type, 0)}, op.memory);
  return op.memory->space == ir::Space::Private ? writer.compute(elements.type, "freeze {}", elements) : elements;
}

Operand loadLanes(const Op& op, Writer& writer) {
  const Operand place = placeOf(op, writer);
  if (op.operands.size() > 1) return loadMasked(op, "load", place, writer);
  return writer.load(op.memory, typeName(op.result()->type), place);
}

void storeLanes(const Op& op, Writer& writer) {
  const Operand place = placeOf(op, writer);
  const Operand elements = writer.operand(op.operands[1]);
  if (op.operands.size() == 2) return writer.store(op.memory, elements, place);
  writer.intrinsic("void", fmt::format("masked.store.{}.p0", suffix(op.operands[1]->type)),
                   {elements, place, anyAlignment(), writer.operand(op.operands[2])}, op.memory);
}

// A `shufflevector` takes two vectors, so more are first joined in pairs.
Operand permute(const Op& op, Writer& writer) {
  const Type type = op.result()->type;
  const auto constants = op.operands.end() - type.lanes;
  std::vector<Operand> sources;
  std::for_each(op.operands.begin(), constants,
                [&](const ir::Value* from) { sources.push_back(writer.operand(from)); });
  std::vector<int> lanes(type.lanes);
  std::transform(constants, op.operands.end(), lanes.begin(), [](const ir::Value* lane) { return lane->bits; });

  if (!op.operands[0]->type.isVector()) {
    Operand result{typeName(type), "poison"};
    for (int i = 0; i < type.lanes; i++)
      result = writer.compute(result.type, "insertelement {}, {}, i32 {}", result, sources[lanes[i]], i);
    return result;
  }
  sources.resize(std::bit_ceil(std::max<size_t>(sources.size(), 2)), {sources[0].type, "poison"});
  for (size_t length = op.operands[0]->type.lanes; sources.size() > 2; length *= 2) {
    std::vector<int> both(2 * length);
    std::iota(both.begin(), both.end(), 0);
    for (size_t i = 0; i < sources.size() / 2; i++)
      sources[i] = writer.shuffle(type.scalar, sources[2 * i], sources[2 * i + 1], both);
    sources.resize(sources.size() / 2);
  }
  return writer.shuffle(type.scalar, sources[0], sources[1], lanes);
}

}  // namespace

bool spellVectorAccess(const Op& op, Writer& writer) {
  const auto give = [&](Operand value) {
    writer.bind(op.result(), std::move(value));
    return true;
  };
  switch (op.code) {
    case LoadLanes: return give(loadLanes(op, writer));
    case Gather: return give(loadMasked(op, "gather", writer.address(op.memory, op.operands[0]), writer));
    case Permute: return give(permute(op, writer));
    case StoreLanes: storeLanes(op, writer); return true;
    case Prefetch: {
      const Operand forReading = constant(ir::kI32, 0);
      const Operand intoAllCaches = constant(ir::kI32, 3);
      const Operand ofData = constant(ir::kI32, 1);
      writer.intrinsic("void", "prefetch.p0",
                       {writer.address(op.memory, op.operands[0]), forReading, intoAllCaches, ofData});
      return true;
    }
    default: return false;
  }
}

}  // namespace tornado::codegen::llvm
