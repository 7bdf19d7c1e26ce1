#include "passes/schedule/steps/shared_table.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "passes/analysis/in_bounds.h"
#include "passes/legalize/gather_loads.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/refusal.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Side = TileFootprint::Side;
using Values = std::vector<Value*>;
using enum ir::Opcode;

constexpr int kWideBytes = 16;
constexpr int kMostRounds = 64;
constexpr int kBanks = 32;
constexpr int kBankBytes = 4;
constexpr int kSmallTable = 2048;  // elements, which can afford more padding

Value* divide(Builder& b, Value* value, int64_t divisor) {
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) return quotient(b, value, static_cast<int>(divisor));
  return b.apply(Div, {value, b.i32(static_cast<int32_t>(divisor))});
}

Value* remainder(Builder& b, Value* value, int64_t divisor) {
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) return modulo(b, value, static_cast<int>(divisor));
  return b.apply(Rem, {value, b.i32(static_cast<int32_t>(divisor))});
}

int64_t roundUp(int64_t value, int64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

// The place among the counters of the first that moves along the side.
size_t rankOf(const Side& side, const Values& counters) {
  return std::ranges::find_if(counters, [&](const Value* each) { return side.steps.contains(each->id); }) -
         counters.begin();
}

}  // namespace

SharedTable::SharedTable(Staging& staging, TileFootprint footprint, Value* kept, bool isReached)
    : staging_(staging),
      box_(std::move(footprint)),
      source_(*box_.loads.front()->memory),
      kept_(kept),
      isReached_(isReached) {
  for (const Side& side : box_.sides) {
    const int64_t most = staging.nest.target.sharedBytes / kept->type.bytes();
    require(side.extent <= most && (elements_ *= side.extent) <= most, "it needs more shared memory than a group has");
    require(std::abs(side.low) <= INT32_MAX / (2 * most), "the counters are too large");
    box_.base = box_.base + (side.unit * Polynomial::constant(side.low));
  }
  orderByAddress();
  chooseRun();
  layOut();
  joinSides();
  chooseRun();
  require(elements_ <= int64_t{kMostRounds} * run_ * staging.threadCount, "each thread would fetch too much");
}

void SharedTable::orderByAddress() {
  std::ranges::stable_sort(box_.sides, {}, [&](const Side& side) -> int64_t {
    if (side.inputs.empty()) return std::abs(staging_.sample.of(side.unit, staging_.subscripts));
    if (side.steps.empty()) return 0;
    const auto [counter, step] = *side.steps.begin();
    return std::abs(staging_.sample.strideOf(box_.loads[0]->operands[0], *staging_.subscripts.valueOf(counter)->op) /
                    step);
  });
}

void SharedTable::chooseRun() {
  if (box_.sides.empty() || box_.sides[0].unit != Polynomial::constant(1)) return;
  const auto fits = [&](int run) {
    const auto isAligned = [&](const Side& side) { return staging_.subscripts.isMultiple(side.unit, run); };
    return box_.sides[0].extent % run == 0 && staging_.subscripts.isMultiple(box_.base, run) &&
           std::all_of(box_.sides.begin() + 1, box_.sides.end(), isAligned);
  };
  for (run_ = widestRun(source_); run_ > 1 && !fits(run_);) run_ /= 2;
}

// A thread's own few elements lie side by side, so that it reads them at once. Then come those of neighbouring threads,
// so that they read different banks.
void SharedTable::layOut() {
  const int64_t wide = kWideBytes / kept_->type.bytes();
  std::vector<size_t> order(box_.sides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t side) { return rankOf(box_.sides[side], staging_.threads); });
  const auto ownRank = [&](size_t place) {
    const Side& side = box_.sides[place];
    const bool isOwn = side.steps.size() == 1 && wide % side.extent == 0;
    return isOwn ? rankOf(side, staging_.copies) : staging_.copies.size();
  };
  const auto own = std::ranges::min_element(order, {}, ownRank);
  if (own != order.end() && ownRank(*own) < staging_.copies.size()) std::rotate(order.begin(), own, own + 1);
  // A side that no counter moves along holds the fields of a record.
  const auto fields = std::ranges::find(order, 0);
  if (fields != order.end() && box_.sides[0].steps.empty() && wide % box_.sides[0].extent == 0)
    std::rotate(order.begin(), fields, fields + 1);

  // A thread reads that many elements at once.
  int64_t width = 1;
  if (!order.empty() && rankOf(box_.sides[order[0]], staging_.threads) == staging_.threads.size())
    width = std::gcd(wide, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(box_.sides[order[0]].extent))));
  int64_t length = padAgainstConflicts(order, width);
  if (width == 1 && !std::ranges::is_sorted(order)) {
    // The source's own order is the simplest to fill, if the banks allow it.
    const int turns = turnsAtBanks(order, 1);
    std::vector<size_t> plain = order;
    std::ranges::sort(plain);
    length = padAgainstConflicts(plain, 1);
    if (turnsAtBanks(plain, 1) > turns) length = padAgainstConflicts(order, 1);
  }
  length = roundUp(length, wide);
  table_ = staging_.nest.module.newMemory(source_.name + "_tile", kept_->type, ir::Space::Shared,
                                          static_cast<int32_t>(length));
}

// Pads each side in turn by whatever leaves a warp the fewest turns at the banks. Gives the table's length.
int64_t SharedTable::padAgainstConflicts(const std::vector<size_t>& order, int64_t width) {
  pitches_.resize(order.size());
  std::vector<int64_t> padding(order.size());
  const auto place = [&] {
    int64_t pitch = 1;
    for (const size_t side : order) {
      pitches_[side] = side == order[0] ? 1 : roundUp(pitch, width) + padding[side];
      pitch = pitches_[side] * box_.sides[side].extent;
    }
    return pitch;
  };
  const int64_t most = std::max(place() * 9 / 8, std::min<int64_t>(place() * 3 / 2, kSmallTable));

  for (const size_t side : order | std::views::drop(1)) {
    int least = turnsAtBanks(order, width);
    int64_t best = 0;
    for (padding[side] = width; padding[side] < kBanks && place() <= most; padding[side] += width) {
      if (const int own = turnsAtBanks(order, width); own < least) {
        least = own;
        best = padding[side];
      }
    }
    padding[side] = best;
    place();
  }
  return place();
}

int SharedTable::turnsAtBanks(const std::vector<size_t>& order, int64_t width) const {
  constexpr int kReadsForAStore = 4;
  return (kReadsForAStore * turnsFor(readsOfAWarp(), width)) + turnsFor(storesOfAWarp(), order[0] == 0 ? run_ : 1);
}

std::vector<int64_t> SharedTable::readsOfAWarp() const {
  std::vector<int64_t> places{0};
  for (const Value* counter : staging_.threads) {
    int64_t stride = 0;
    for (size_t i = 0; i < pitches_.size(); i++)
      stride +=
          box_.sides[i].steps.contains(counter->id) ? std::abs(box_.sides[i].steps.at(counter->id)) * pitches_[i] : 0;
    const size_t inner = places.size();
    const size_t threads = std::min<size_t>(inner * constantCountOf(*counter->op).value_or(1), kBanks);
    while (places.size() < threads) places.push_back(places[places.size() - inner] + stride);
  }
  return places;
}

std::vector<int64_t> SharedTable::storesOfAWarp() const {
  std::vector<int64_t> places;
  for (int64_t first = 0; first < std::min(elements_, int64_t{kBanks} * run_); first += run_) {
    int64_t& place = places.emplace_back();
    int64_t number = first;
    for (size_t i = 0; i < pitches_.size(); number /= box_.sides[i++].extent)
      place += number % box_.sides[i].extent * pitches_[i];
  }
  return places;
}

// The most different words that fall into one bank.
int SharedTable::turnsFor(std::vector<int64_t> places, int64_t width) const {
  const int64_t words = kept_->type.bytes() / kBankBytes;
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  std::array<int, kBanks> turns{};
  for (const int64_t place : places) {
    for (int64_t word = 0; word < width * words; word++) turns[((place * words) + word) % kBanks]++;
  }
  return std::ranges::max(turns);
}

// Sides that continue each other both in the source and in the table need only one digit.
void SharedTable::joinSides() {
  for (size_t i = box_.sides.size(); i-- > 1;) {
    Side& inner = box_.sides[i - 1];
    const Side& outer = box_.sides[i];
    if (!inner.inputs.empty() || outer.unit != inner.unit * Polynomial::constant(inner.extent) ||
        pitches_[i] != pitches_[i - 1] * inner.extent) {
      continue;
    }
    for (const auto& [counter, step] : outer.steps) inner.steps[counter] += step * inner.extent;
    for (size_t load = 0; load < inner.offsets.size(); load++)
      inner.offsets[load] += outer.offsets[load] * inner.extent;
    inner.low += outer.low * inner.extent;
    inner.extent *= outer.extent;
    box_.sides.erase(box_.sides.begin() + static_cast<std::ptrdiff_t>(i));
    pitches_.erase(pitches_.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

// The runs are numbered in the source's order, and dealt to the threads. Each side is a digit of that number.
SharedTable::Place SharedTable::placeOf(Builder& b, int round) const {
  const int64_t threads = staging_.threadCount;
  const int64_t done = round * threads;
  const int64_t runs = elements_ / run_;
  Place place{.exists = done + threads <= runs
                            ? b.boolean(true)
                            : b.apply(Lt, {staging_.thread, b.i32(static_cast<int32_t>(runs - done))})};
  int64_t weight = 1;
  for (size_t i = 0; i < box_.sides.size(); i++) {
    const int run = i == 0 ? run_ : 1;
    const int64_t digits = box_.sides[i].extent / run;
    const bool isLast = weight * digits == runs;
    Value* own = b.i32(0);
    int64_t common = 0;
    if (threads % (weight * digits) == 0) {
      own = divide(b, staging_.thread, weight);
      if (threads > weight * digits) own = remainder(b, own, digits);
    } else if (weight % threads == 0) {
      common = done / weight % digits;
    } else if (threads % weight == 0 && ((weight * digits) % threads == 0 || isLast)) {
      own = divide(b, staging_.thread, weight);
      common = done / weight % digits;
    } else {
      own = divide(b, plus(b, staging_.thread, static_cast<int>(done)), weight);
      if (!isLast) own = remainder(b, own, digits);
    }
    place.own.push_back(times(b, own, run));
    place.common.push_back(common * run);
    weight *= digits;
  }
  return place;
}

void SharedTable::appendFetch(Builder& b) {
  for (int round = 0; int64_t{round} * staging_.threadCount * run_ < elements_; round++) {
    const Place place = placeOf(b, round);
    Guarded exists(b, place.exists);
    const Values values = fetch(exists.body, place);
    fetched_.push_back({place, exists.end(values, Values(run_, b.zero(kept_->type)))});
  }
}

Values SharedTable::fetch(Builder& b, const Place& place) {
  ValueMap values;
  Polynomial common;
  Value* own = b.i32(0);
  for (size_t i = 0; i < box_.sides.size(); i++) {
    const Side& side = box_.sides[i];
    common = common + (side.unit * Polynomial::constant(place.common[i]));
    own = b.add(own, b.mul(place.own[i], compute(b, side.unit, values)));
    for (const TileFootprint::Input& input : side.inputs) {
      const Polynomial start = input.rest + Polynomial::constant(input.factor * (side.low + place.common[i]));
      Value* first = compute(b, start, values);
      values[input.value] = b.add(first, b.mul(place.own[i], b.i32(static_cast<int32_t>(input.factor))));
    }
  }
  Value* index = b.add(compute(b, box_.base, values), own);
  Values run = loadRun(b, b.add(index, compute(b, common, values)));
  for (Value*& element : run) {
    ValueMap loaded{{box_.loads[0]->result(), element}};
    element = compute(b, kept_, loaded);
  }
  return run;
}

Values SharedTable::loadRun(Builder& b, Value* index) {
  const auto load = [&](Builder& at, bool isInside) {
    Values run;
    for (int i = 0; i < run_; i++) {
      Value* each = at.add(index, at.i32(i));
      run.push_back(at.load(&source_, isInside ? each : clamp(at, source_, each)));
    }
    return run;
  };
  if (isReached_ || run_ == 1) return load(b, isReached_);
  Op* choice = b.append(If, {b.apply(ULt, {index, b.apply(And, {lengthOf(source_), b.i32(-run_)})})});
  for (const int arm : {0, 1}) {
    Builder inside = b.inside(choice, arm);
    inside.breakTo(choice, load(inside, arm == 0));
  }
  for (int i = 0; i < run_; i++) b.module.addResult(*choice, source_.element.widened());
  return choice->results;
}

Value* SharedTable::lengthOf(ir::Memory& memory) {
  Version& version = staging_.nest.version;
  require(mayReadAnywhere(memory, staging_.nest.target.isSanitized), "it would read what may not have been written");
  version.assume(version.host(Gt, {version.lengthOf(&memory), version.i32(0)}));
  return version.inKernel(version.lengthOf(&memory), memory.name + "_length");
}

Value* SharedTable::clamp(Builder& b, ir::Memory& memory, Value* index) {
  Version& version = staging_.nest.version;
  Value* low = staging_.bounds.of(index).low;
  Value* below = b.apply(Min, {index, plus(b, lengthOf(memory), -1)});
  if (low != nullptr && version.assume(version.host(Ge, {low, version.i64(0)}))) return below;
  return b.apply(Max, {below, b.i32(0)});
}

Value* SharedTable::compute(Builder& b, const Polynomial& sum, ValueMap& values) {
  const Polynomial moving = sum.withoutOffset();
  Value* total = b.i32(0);
  for (const auto& [variables, coefficient] : moving.terms()) {
    Value* term = b.i32(1);
    for (const Polynomial::Variable variable : variables)
      term = b.mul(term, b.convert(compute(b, staging_.subscripts.valueOf(variable), values), ir::kI32));
    total = b.add(total, b.mul(term, b.i32(static_cast<int32_t>(coefficient))));
  }
  return b.add(total, b.i32(sum.offset()));
}

Value* SharedTable::compute(Builder& b, Value* value, ValueMap& values) {
  if (values.contains(value) || !staging_.mustRecompute(value)) return lookUp(values, value);
  Op* twin = copyHead(b.module, *value->op);
  for (Value*& operand : twin->operands) operand = compute(b, operand, values);
  twin->forgetGuardedFacts();
  if (twin->code == Load && !isReached_) twin->operands[0] = clamp(b, *twin->memory, twin->operands[0]);
  b.region->ops.push_back(twin);
  return values[value] = b.module.addResult(*twin, value->type, value->name);
}

void SharedTable::appendStores(Builder& outside) const {
  for (const auto& [place, values] : fetched_) {
    Guarded exists(outside, place.exists);
    Builder& b = exists.body;
    Value* own = b.i32(0);
    int64_t common = 0;
    for (size_t i = 0; i < pitches_.size(); i++) {
      own = plus(b, own, times(b, place.own[i], static_cast<int>(pitches_[i])));
      common += place.common[i] * pitches_[i];
    }
    for (int i = 0; i < run_; i++)
      b.store(table_, plus(b, own, static_cast<int>(i == 0 ? common : common + (i * pitches_[0]))), values[i]);
    exists.end();
  }
}

Value* SharedTable::appendRead(Builder& b, size_t load) const {
  std::map<Polynomial::Variable, int64_t> steps;
  int64_t offset = 0;
  for (size_t i = 0; i < pitches_.size(); i++) {
    for (const auto& [counter, step] : box_.sides[i].steps) steps[counter] += step * pitches_[i];
    offset += (box_.sides[i].offsets[load] - box_.sides[i].low) * pitches_[i];
  }
  // Outer counters first, which leaves constants last once the inner loops are unrolled.
  Value* index = b.i32(0);
  for (const Op* loop : staging_.nest.around(*box_.loads[load])) {
    const auto step = loop->code == For ? steps.find(ir::counterOf(*loop)->id) : steps.end();
    if (step != steps.end()) index = plus(b, index, times(b, ir::counterOf(*loop), static_cast<int>(step->second)));
  }
  return b.load(table_, plus(b, index, static_cast<int>(offset)));
}

}  // namespace tornado::passes::steps
