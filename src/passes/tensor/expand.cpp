#include "passes/tensor/expand.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "ir/tensor.h"
#include "passes/rewriting/rewrite.h"
#include "passes/simplify/simplify.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::MatrixFormat;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kMostWarps = 32;
constexpr int kLanesInRow = 4;
constexpr int kRowsInMatrix = 8;

Value* with(Builder& b, ir::Opcode code, Value* value, int32_t constant) {
  return b.apply(code, {value, b.i32(constant)});
}

Value* fromLane(Builder& b, Value* value, Value* lane) {
  return b.module.addResult(*b.append(Shuffle, {value, lane}), value->type);
}

// As the bits of a half, it is 2^8 times too small. Only the greatest magnitude is a NaN.
Value* widenE4M3(Builder& b, Value* byte) {
  Value* magnitude = with(b, And, byte, 0x7F);
  Value* half = b.apply(Or, {with(b, And, byte, 0x8000), with(b, Shl, magnitude, 7)});
  Value* number = b.mul(b.apply(HalfToFloat, {half}), b.module.constant(ir::kF32, ir::bitsOf(256.0F)));
  Value* nan = b.module.constant(ir::kF32, ir::bitsOf(std::numeric_limits<float>::quiet_NaN()));
  return b.select(with(b, Eq, magnitude, 0x7F), nan, number);
}

Value* widen(Builder& b, MatrixFormat format, Value* word, int index) {
  Value* bits = ir::partOfWord(b, word, elementBytes(format), index);
  switch (format) {
    case MatrixFormat::F16: return b.apply(HalfToFloat, {bits});
    case MatrixFormat::BF16: return b.apply(Bitcast, ir::kF32, {with(b, Shl, bits, 16)});
    case MatrixFormat::E5M2: return b.apply(HalfToFloat, {with(b, Shl, bits, 8)});
    default: return widenE4M3(b, bits);
  }
}

Value* addProducts(Builder& b, MatrixFormat format, Value* row, Value* column, Value* sum) {
  if (format == MatrixFormat::S8) return b.apply(Dp4a, {row, column, sum});
  for (int i = 0; i < ir::kWordBytes / elementBytes(format); i++) {
    Value* left = widen(b, format, row, i);
    sum = b.apply(Fma, {left, widen(b, format, column, i), sum});
  }
  return sum;
}

class Expander {
 public:
  Expander(ir::Module& module, ir::Function& kernel) : module_(module), kernel_(kernel) {}

  void run() {
    ir::Region start;
    Builder b(module_, start);
    thread_ = ir::threadInGroup(b);
    Value* lane = with(b, And, thread_, ir::kWarpLanes - 1);
    row_ = with(b, Shr, lane, 2);
    inRow_ = with(b, And, lane, kLanesInRow - 1);
    if (std::ranges::any_of(kernel_.body.ops, [](const Op* op) { return containsOp(*op, WholeWarp); })) startCounts(b);
    visit(kernel_.body);
    kernel_.body.ops.insert(kernel_.body.ops.begin(), start.ops.begin(), start.ops.end());
    substitute(kernel_.body.ops, replaced_);
    simplify(module_, kernel_);
  }

 private:
  void visit(ir::Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      Builder b(module_, region, op->location);
      switch (op->code) {
        case MatrixMultiply: multiply(b, *op); break;
        case LoadMatrix: loadMatrices(b, *op); break;
        case WholeWarp: replaced_[op->result()] = isWhole(b); break;
        case CheckWarp: checkWarp(b, *op); break;
        case AsyncCopy: copy(b, *op); break;
        case AsyncSource:
        case AsyncCommit:
        case AsyncWait: break;
        default:
          if (op->code == Check && faults_ != nullptr) countFault(b, *op);
          region.ops.push_back(op);
          for (ir::Region& nested : op->regions) visit(nested);
      }
    }
  }

  // A loop over the eight words along a row of A and a column of B.
  void multiply(Builder& outer, const Op& op) {
    const std::span in(op.operands);
    LoopBody body = beginCountedLoop(outer, outer.i32(0), outer.i32(2 * kLanesInRow));
    Builder& b = body.builder;
    Value* isFirstHalf = with(b, Lt, body.counter, kLanesInRow);
    Value* holder = with(b, And, body.counter, kLanesInRow - 1);
    const auto fetch = [&](Value* first, Value* second, Value* row) {
      Value* word = b.select(isFirstHalf, first, second);
      return fromLane(b, word, b.add(with(b, Mul, row, kLanesInRow), holder));
    };
    Value* left = with(b, Mul, inRow_, 2);
    const std::array rows{fetch(in[0], in[2], row_), fetch(in[1], in[3], row_)};
    const std::array columns{fetch(in[4], in[5], left), fetch(in[4], in[5], with(b, Add, left, 1))};

    Op& exit = *jumpsTo(*body.loop, Break).front();
    std::vector<Value*> sums;
    for (int i = 0; i < ir::kAccumulators; i++) {
      const ir::Type type = op.results[i]->type;
      body.loop->operands.push_back(in.last(ir::kAccumulators)[i]);
      Value* sum = exit.operands.emplace_back(module_.addArgument(*body.loop, type, "sum"));
      sums.push_back(addProducts(b, formatOf(op), rows[i / 2], columns[i % 2], sum));
      replaced_[op.results[i]] = module_.addResult(*body.loop, type);
    }
    endCountedLoop(body, b.i32(1));
    std::ranges::copy(sums, std::back_inserter(body.loop->body().terminator()->operands));
  }

  void loadMatrices(Builder& b, const Op& op) {
    const int perWord = ir::kWordBytes / op.memory->element.bytes();
    for (int matrix = 0; matrix < std::ssize(op.results); matrix++) {
      const auto startOf = [&](Value* row, int below = 0) {
        return fromLane(b, op.operands[0], with(b, Add, row, (matrix * kRowsInMatrix) + below));
      };
      Value*& word = replaced_[op.results[matrix]];
      if (!op.is(&attr::MatrixLoad::isTransposed)) {
        Value* start = startOf(row_);
        word = ir::loadWord(b, op.memory, b.add(start, with(b, Mul, inRow_, perWord)));
        continue;
      }
      std::array<Value*, 2> halves{};
      for (const int i : {0, 1}) halves[i] = loadHalf(b, op.memory, startOf(with(b, Mul, inRow_, 2), i), row_);
      word = ir::joinParts(b, halves);
    }
  }

  static Value* loadHalf(Builder& b, ir::Memory* tile, Value* start, Value* column) {
    if (tile->element.isNarrow()) return b.load(tile, b.add(start, column));
    Value* pair = b.load(tile, b.add(start, with(b, Shr, column, 1)));
    return b.apply(Shr, {pair, with(b, Mul, with(b, And, column, 1), 16)});
  }

  static void copy(Builder& b, const Op& op) {
    const Op& source = *op.operands[1]->op;
    const int perWord = ir::kWordBytes / source.memory->element.bytes();
    for (int i = 0; i < op.get<attr::Copy>().bytes / ir::kWordBytes; i++) {
      Value* word = ir::loadWord(b, source.memory, with(b, Add, source.operands[0], i * perWord));
      b.store(op.memory, with(b, Add, op.operands[0], i), word);
    }
  }

  // A shuffle cannot tell that a lane is missing, so the lanes count themselves.
  void startCounts(Builder& b) {
    arrivals_ = module_.newMemory("arrivals", ir::kI32, ir::Space::Shared, kMostWarps);
    faults_ = module_.newMemory("faults", ir::kI32, ir::Space::Shared, kMostWarps);
    warp_ = with(b, Div, thread_, ir::kWarpLanes);
    Op* guard = b.guard(with(b, Eq, with(b, And, thread_, ir::kWarpLanes - 1), 0));
    Builder leader = b.inside(guard);
    for (ir::Memory* counts : {arrivals_, faults_}) leader.store(counts, warp_, b.i32(0));
    leader.breakTo(guard);
    b.append(Barrier);
  }

  Value* addTo(Builder& b, ir::Memory* counts, int amount) const {
    return b.access(AtomicAdd, counts, {warp_, b.i32(amount)})->result();
  }

  Value* isWhole(Builder& b) const {
    addTo(b, arrivals_, 1);
    fromLane(b, thread_, b.i32(0));
    Value* count = addTo(b, arrivals_, 0);
    fromLane(b, thread_, b.i32(0));
    return with(b, Eq, with(b, And, count, ir::kWarpLanes - 1), 0);
  }

  void countFault(Builder& b, const Op& check) const {
    Op* guard = b.guard(b.negate(check.operands[0]));
    Builder failed = b.inside(guard);
    addTo(failed, faults_, 1);
    failed.breakTo(guard);
  }

  // Where a lane has faulted, the others end without a report of their own.
  void checkWarp(Builder& outer, const Op& op) const {
    Builder b = outer.inside(outer.guard(outer.negate(op.operands[0])));
    Value* isExplained = faults_ != nullptr ? with(b, Ne, addTo(b, faults_, 0), 0) : b.boolean(false);
    b.append(Check, {isExplained, b.i32(0), b.i32(0)})->attributes = op.attributes;
    b.append(Return);
  }

  ir::Module& module_;
  ir::Function& kernel_;
  ValueMap replaced_;
  Value* thread_ = nullptr;
  Value* warp_ = nullptr;
  Value* row_ = nullptr;    // lane / 4
  Value* inRow_ = nullptr;  // lane % 4
  ir::Memory* arrivals_ = nullptr;
  ir::Memory* faults_ = nullptr;
};

}  // namespace

void expandTensorOps(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) {
    if (ir::hasTensorOps(kernel)) Expander(module, kernel).run();
  }
}

}  // namespace tornado::passes
