// A thread's place in the launch, and what threads do together: barriers, shuffles and Tensor Core products.
#include <fmt/format.h>

#include <array>

#include "codegen/ptx/assembler.h"
#include "ir/tensor.h"

namespace tornado::codegen::ptx {
namespace {

using ir::Op;
using Kind = Assembler::Kind;
using enum ir::Opcode;

void threadIndex(Assembler& a, const Op& op) {
  static constexpr std::array kNames = {"tid", "ctaid", "ntid", "nctaid"};
  const char* name = kNames[static_cast<size_t>(op.code) - static_cast<size_t>(LocalId)];
  a.computeInto(a.define(op.result()), "mov.u32", {fmt::format("%{}.{}", name, "xyz"[op.get<attr::Axis>().axis])});
}

// The warp is one segment whose last lane is 31, and all its lanes take part. A wide value goes in two halves.
void shuffle(Assembler& a, const Op& op) {
  const char* mode = op.code == Shuffle ? "idx" : op.code == ShuffleDown ? "down" : "bfly";
  const auto exchange = [&](Register offered, ir::Type type) {
    const Register taken = a.code().newRegister(type);
    a.emit(Kind::Pinned, fmt::format("shfl.sync.{}.b32 =, #, #, 31, 0xffffffff", mode), {taken},
           {offered, a.operand(op.operands[1])});
    return taken;
  };
  const ir::Type type = op.result()->type;
  const Register value = a.inRegister(op.operands[0]);
  if (!type.isWide()) return a.alias(op.result(), exchange(value, type));
  const std::vector halves{a.code().newRegister(ir::kI32), a.code().newRegister(ir::kI32)};
  a.emit(Kind::Pure, "mov.b64 {=, =}, #", halves, {value});
  a.emit(Kind::Pure, "mov.b64 =, {#, #}", {a.define(op.result())},
         {exchange(halves[0], ir::kI32), exchange(halves[1], ir::kI32)});
}

void multiply(Assembler& a, const Op& op) {
  const ir::MatrixFormat format = ir::formatOf(op);
  std::vector<Operand> inputs;
  inputs.reserve(op.operands.size());
  for (const ir::Value* operand : op.operands) inputs.emplace_back(a.inRegister(operand));
  a.emit(Kind::Pinned,
         fmt::format("mma.sync.aligned.m16n8k{0}.row.col.{1}.{2}.{2}.{1} {3}, {4}, {5}, {6}", 32 / elementBytes(format),
                     typeName(accumulatorType(format)), namesOf(format)[static_cast<size_t>(format)],
                     listOf('=', ir::kAccumulators), listOf('#', ir::kWordsOfA), listOf('#', ir::kWordsOfB),
                     listOf('#', ir::kAccumulators)),
         a.define(op.results), std::move(inputs));
}

void wholeWarp(Assembler& a, const Op& op) {
  const Register lanes = a.code().newRegister(ir::kI32);
  a.emit(Kind::Pinned, "vote.sync.ballot.b32 =, #, 0xffffffff", {lanes},
         {a.compute(ir::kBool, "mov.pred", {literal(1)})});
  a.computeInto(a.define(op.result()), "setp.eq.s32", {lanes, literal(-1)});
}

}  // namespace

bool spellCooperation(Assembler& a, const Op& op) {
  switch (op.code) {
    case LocalId:
    case GroupId:
    case GroupSize:
    case GroupCount: threadIndex(a, op); break;
    case LaunchNumber: a.defineAsLaunchNumber(op.result()); break;
    // As for CUDA C's __syncthreads: the threads that have not ended all come to this very instruction.
    case Barrier: a.emit(Kind::Pinned, "bar.sync 0"); break;
    case WarpBarrier: a.emit(Kind::Pinned, "bar.warp.sync 0xffffffff"); break;
    case Fence: a.emit(Kind::Effect, "membar.cta"); break;
    case Shuffle:
    case ShuffleDown:
    case ShuffleXor: shuffle(a, op); break;
    case MatrixMultiply: multiply(a, op); break;
    case WholeWarp: wholeWarp(a, op); break;
    case AsyncCommit: a.emit(Kind::Effect, "cp.async.commit_group"); break;
    case AsyncWait: a.emit(Kind::Effect, fmt::format("cp.async.wait_group {}", op.get<attr::Wait>().pending)); break;
    default: return false;
  }
  return true;
}

}  // namespace tornado::codegen::ptx
