#include "ir/tensor.h"

#include <algorithm>

namespace tornado::ir {
namespace {

using enum Opcode;

bool areAll(std::span<Value* const> values, size_t count, Type type) {
  return values.size() == count && std::ranges::all_of(values, [&](const Value* value) { return value->type == type; });
}

bool isProduct(const Op& op) {
  constexpr size_t kWords = kWordsOfA + kWordsOfB;
  if (op.operands.size() < kWords) return false;
  const Type sum = accumulatorType(formatOf(op));
  const std::span operands(op.operands);
  return areAll(operands.first(kWords), kWords, kI32) && areAll(operands.subspan(kWords), kAccumulators, sum) &&
         areAll(op.results, kAccumulators, sum);
}

bool isCopySize(int bytes) { return bytes == 4 || bytes == 8 || bytes == 16; }

bool holdsIntegers(const Memory* memory, bool global) {
  return memory != nullptr && memory->element.isInteger() && !memory->element.isWide() &&
         (global ? memory->isGlobal() : memory->space == Space::Shared);
}

}  // namespace

bool hasTensorOps(const Function& function) {
  return std::ranges::any_of(function.body.ops, [](const Op* outer) {
    return contains(*outer, [](const Op& op) { return isTensorOp(op.code); });
  });
}

bool isWellFormedTensorOp(const Op& op) {
  const std::vector<Value*>& in = op.operands;
  const std::vector<Value*>& out = op.results;
  switch (op.code) {
    case MatrixMultiply: return isProduct(op);
    case LoadMatrix:
      return holdsIntegers(op.memory, false) && op.memory->element.bytes() > 1 && areAll(in, 1, kI32) &&
             std::has_single_bit(out.size()) && out.size() <= kWordsOfA && areAll(out, out.size(), kI32);
    case WholeWarp: return in.empty() && areAll(out, 1, kBool);
    case CheckWarp: return areAll(in, 1, kBool) && out.empty();
    case AsyncSource: return holdsIntegers(op.memory, true) && areAll(in, 1, kI32) && areAll(out, 1, kI64);
    case AsyncCopy:
      return holdsIntegers(op.memory, false) && op.memory->element == kI32 && in.size() == 2 && in[0]->type == kI32 &&
             in[1]->producer(AsyncSource) != nullptr && out.empty() && isCopySize(op.get<attr::Copy>().bytes);
    default: return in.empty() && out.empty() && (op.code != Opcode::AsyncWait || op.get<attr::Wait>().pending >= 0);
  }
}

Value* threadInGroup(Builder& b) {
  Value* thread = b.threadIndex(LocalId, 2);
  for (const int axis : {1, 0}) {
    Value* before = b.mul(thread, b.threadIndex(GroupSize, axis));
    thread = b.add(before, b.threadIndex(LocalId, axis));
  }
  return thread;
}

Value* laneInWarp(Builder& b) {
  Value* lane = b.apply(And, {threadInGroup(b), b.i32(kWarpLanes - 1)});
  lane->name = "lane";
  return lane;
}

Value* partOfWord(Builder& b, Value* word, int bytes, int index) {
  return b.apply(bytes == 1 ? ToByte : ToShort, {b.apply(Shr, {word, b.i32(8 * bytes * index)})});
}

Value* joinParts(Builder& b, std::span<Value* const> parts) {
  const int bits = 8 * kWordBytes / static_cast<int>(parts.size());
  Value* mask = b.i32(static_cast<int32_t>((int64_t{1} << bits) - 1));
  Value* word = b.i32(0);
  for (int i = 0; i < std::ssize(parts); i++)
    word = b.apply(Or, {word, b.apply(Shl, {b.apply(And, {parts[i], mask}), b.i32(i * bits)})});
  return word;
}

Value* loadWord(Builder& b, Memory* memory, Value* index) {
  std::vector<Value*> parts(kWordBytes / memory->element.bytes());
  for (int i = 0; i < std::ssize(parts); i++) parts[i] = b.load(memory, b.add(index, b.i32(i)));
  return joinParts(b, parts);
}

}  // namespace tornado::ir
