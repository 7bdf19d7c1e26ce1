// What the Tensor Core ops of ops.def share.
//
// matrix_multiply spreads its matrices over a warp as PTX's mma.m16n8k16 and mma.m16n8k32 do. With g = lane / 4,
// t = lane % 4, and n elements in an i32, the first in its low bits:
//   word w of A     row g + 8 (w % 2), columns from n (t + 4 (w / 2)) on
//   word w of B     column g, rows from n (t + 4 w) on
//   value v of C    row g + 8 (v / 2), column 2 t + v % 2
// The order and the rounding of a floating-point sum are the hardware's. Integers wrap.
#pragma once

#include <span>

#include "ir/builder.h"

namespace tornado::ir {

inline constexpr int kWarpLanes = 32;
inline constexpr int kWordBytes = 4;
inline constexpr int kWordsOfA = 4;
inline constexpr int kWordsOfB = 2;
inline constexpr int kAccumulators = 4;
inline constexpr int kMatrixRowBytes = 16;

constexpr int elementBytes(MatrixFormat format) { return format <= MatrixFormat::BF16 ? 2 : 1; }
constexpr Type accumulatorType(MatrixFormat format) { return format == MatrixFormat::S8 ? kI32 : kF32; }
inline MatrixFormat formatOf(const Op& multiply) { return multiply.get<attr::Product>().format; }

constexpr bool isTensorOp(Opcode code) { return info(code).signature == Signature::Tensor; }
bool hasTensorOps(const Function& function);
// For the verifier: whether the operands, results, memory and attributes are as ops.def says.
bool isWellFormedTensorOp(const Op& op);

// The thread's number in its group, in x-major order, and in its warp.
Value* threadInGroup(Builder& b);
Value* laneInWarp(Builder& b);

// Element `index` of a word whose elements have 1 or 2 bytes, sign-extended.
Value* partOfWord(Builder& b, Value* word, int bytes, int index);
// The word that holds the low bits of 1, 2 or 4 values, the first lowest.
Value* joinParts(Builder& b, std::span<Value* const> parts);
// The four bytes from an element on, of an integer memory.
Value* loadWord(Builder& b, Memory* memory, Value* index);

}  // namespace tornado::ir
