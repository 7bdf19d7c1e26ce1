// What the steps share that take a loop's work apart and put it together in another order.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "passes/schedule/loop_nest.h"

namespace tornado::passes::steps {

inline constexpr attr::For kParallel{.isIndependent = true};

// Of a loop from 0 whose end is a constant, or the least of a constant and something else, as `cap` and `split` leave
// it.
std::optional<int> mostIterationsOf(const ir::Op& loop);
// The same, or a refusal.
int requireShort(const ir::Op& loop);

// Refuses a loop that is bound, in which threads wait for each other, or in which the order of the iterations shows.
void requireSequential(const LoopNest& nest, const ir::Op& loop);
// The same, but it may hold checks.
void requireUnshared(const LoopNest& nest, const ir::Op& loop);

bool canFault(const ir::Op& op);
// Whether the only jump out of an arm of the `if` is the `break` at its end.
bool runsToItsEnd(const ir::Region& arm, const ir::Op& choice);

// Whether the op only computes, and loads from memories that pass the test. It may be an `if` of such ops.
bool onlyReads(ir::Op& op, const std::function<bool(const ir::Memory*)>& mayRead);

// The counter, and the ints that a few cheap ops make of it and of what is outside the loop.
ValueSet indicesIn(const ir::Op& loop);

// For a loop whose terms are to be combined in another order: a partial sum may overflow where the whole did not.
void forgetFactsOfSums(ir::Op& loop);

std::vector<ir::Value*> zerosLike(ir::Module& module, std::span<ir::Value* const> values);
// Gives what `make` gives where the condition holds, and zeros elsewhere.
std::vector<ir::Value*> appendOrZeros(ir::Builder& builder, ir::Value* condition,
                                      const std::function<std::vector<ir::Value*>(ir::Builder&)>& make);
// True if the version can assume so, and otherwise a test.
ir::Value* runsAtAll(const LoopNest& nest, ir::Builder& builder, const ir::Op& loop);

// An array for values of any type, of which bools are stored as ints.
ir::Memory* newArrayFor(ir::Module& module, const ir::Value* like, std::string name, ir::Space space, int length);
void storeValue(ir::Builder& builder, ir::Memory* array, ir::Value* index, ir::Value* value);
ir::Value* loadValue(ir::Builder& builder, ir::Memory* array, ir::Value* index, const ir::Value* like);

}  // namespace tornado::passes::steps
