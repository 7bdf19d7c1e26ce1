#include "passes/lanes/records.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "passes/rewriting/emit.h"

namespace tornado::passes {
namespace {

using namespace ir;
using Values = AccessBuilder::Values;

constexpr int kSide = 4;  // of a square that is transposed

int floorToPowerOfTwo(int number) { return static_cast<int>(std::bit_floor(static_cast<unsigned>(number))); }

// Transposes each square of four by four lanes, with the shuffles that stay within 16 bytes wherever it can.
Values transpose(AccessBuilder& b, const Values& rows) {
  using Pattern = std::array<int, kSide>;  // of one square's lanes of the first source, then of the second
  const auto mix = [&](Value* first, Value* second, const Pattern& pattern) {
    return b.permute({first, second}, b.lanes, [&](int i) {
      const int from = pattern[i % kSide];
      return i / kSide * kSide + from % kSide + from / kSide * b.lanes;
    });
  };
  const bool isWide = rows[0]->type.isWide();
  const Pattern low = isWide ? Pattern{0, 4, 2, 6} : Pattern{0, 4, 1, 5};
  const Pattern high = isWide ? Pattern{1, 5, 3, 7} : Pattern{2, 6, 3, 7};
  const Values pairs{mix(rows[0], rows[1], low), mix(rows[0], rows[1], high), mix(rows[2], rows[3], low),
                     mix(rows[2], rows[3], high)};
  Values columns;
  for (int column = 0; column < kSide; column++) {
    const int pair = isWide ? column % 2 : column / 2;
    const bool isUpper = (isWide ? column / 2 : column % 2) != 0;
    columns.push_back(mix(pairs[pair], pairs[pair + 2], isUpper ? Pattern{2, 3, 6, 7} : Pattern{0, 1, 4, 5}));
  }
  return columns;
}

// From one short vector of elements for each lane.
Values fieldsOf(AccessBuilder& b, const Values& records, int fields) {
  const int length = records[0]->type.lanes;
  Values values;
  if (length == kSide && !b.memory->element.isNarrow()) {
    for (int row = 0; row < kSide; row++) {
      Values own;
      for (int lane = row; lane < b.lanes; lane += kSide) own.push_back(records[lane]);
      values.push_back(b.join(own));
    }
    values = transpose(b, values);
    values.resize(fields);
    return values;
  }
  Value* all = b.join(records);
  for (int field = 0; field < fields; field++)
    values.push_back(b.widen(b.permute({all}, b.lanes, [&](int lane) { return lane * length + field; })));
  return values;
}

// The other way, for one field or four.
Values recordsOf(AccessBuilder& b, const Values& fields) {
  Values records(b.lanes);
  if (fields.size() == 1) {
    for (int lane = 0; lane < b.lanes; lane++) records[lane] = b.narrow(b.lane(fields[0], b.i32(lane)));
    return records;
  }
  const Values rows = transpose(b, fields);
  for (int lane = 0; lane < b.lanes; lane++)
    records[lane] = b.narrow(b.permute({rows[lane % kSide]}, kSide, [&](int i) { return lane / kSide * kSide + i; }));
  return records;
}

Value* startOf(AccessBuilder& b, EvenRecords records, Value* lane) {
  return b.add(b.add(records.index, b.i32(records.offset)), b.mul(lane, b.i32(records.stride)));
}

// The short and slow way, for any mask.
Values loadInTurn(AccessBuilder& b, EvenRecords records, int fields) {
  return b.loopOverLanes([&](Value* lane) {
    Value* start = startOf(b, records, lane);
    Values values;
    for (int field = 0; field < fields; field++) values.push_back(b.widen(b.loadSpan(start, field, 1)));
    return values;
  });
}

Values storeInTurn(AccessBuilder& b, const std::function<Value*(Value*)>& startOfLane, const Values& fields) {
  return b.loopOverLanes([&](Value* lane) {
    Value* start = startOfLane(lane);
    for (int field = 0; field < std::ssize(fields); field++)
      b.storeSpan(start, field, b.narrow(b.lane(fields[field], lane)));
    return Values{};
  });
}

// Records that lie so close together that they are moved as whole vectors, gaps and all.
class Block {
 public:
  Block(AccessBuilder& b, EvenRecords records, int fields)
      : b_(b), records_(records), fields_(fields), step_(std::abs(records.stride)) {
    // An inactive first lane may lie beyond the greatest int, but the lowest record does not.
    if (records.stride < 0) records_ = {startOf(b, records, b.i32(b.lanes - 1)), 0, records.stride};
  }

  // Two vectors that overlap in the middle end exactly with the last field.
  Values load() {
    const int span = (b_.lanes - 1) * step_ + fields_;
    const int length = step_ == 1 ? span : floorToPowerOfTwo(span - 1);
    Values halves{loadPart(0, length)};
    if (length < span) halves.push_back(loadPart(span - length, length));
    Values values;
    for (int field = 0; field < fields_; field++) {
      values.push_back(b_.widen(b_.permute(halves, b_.lanes, [&](int lane) {
        const int element = placeOf(lane) * step_ + field;
        return element < length ? element : element + 2 * length - span;
      })));
    }
    return values;
  }

  Values store(Values fields) {
    for (Value*& field : fields) field = b_.narrow(field);
    for (int first = 0, length = 0; first < b_.lanes * step_; first += length) {
      length = floorToPowerOfTwo(b_.lanes * step_ - first);
      Value* elements = b_.permute(fields, length, [&](int i) {
        return std::min((first + i) % step_, fields_ - 1) * b_.lanes + placeOf((first + i) / step_);
      });
      const bool isWhole = b_.allActive() && fields_ == step_;
      b_.storeSpan(records_.index, records_.offset + first, elements, isWhole ? nullptr : maskOf(first, length));
    }
    return {};
  }

 private:
  // A lane's place in memory, and the lane in a place.
  int placeOf(int lane) const { return records_.stride < 0 ? b_.lanes - 1 - lane : lane; }

  Value* loadPart(int first, int length) {
    return b_.loadSpan(records_.index, records_.offset + first, length,
                       b_.allActive() ? nullptr : maskOf(first, length));
  }

  // The fields of the active lanes.
  Value* maskOf(int first, int length) {
    return b_.permute({b_.mask, b_.zero(b_.mask->type)}, length,
                      [&](int i) { return (first + i) % step_ < fields_ ? placeOf((first + i) / step_) : b_.lanes; });
  }

  AccessBuilder& b_;
  EvenRecords records_;
  int fields_;
  int step_;
};

// With mask registers come shuffles that take any lanes of two vectors.
bool isDense(const AccessBuilder& b, int stride) {
  const int step = std::abs(stride);
  return step <= (b.hasMaskRegisters() ? kSide : 2) || step * b.memory->element.bytes() <= 4;
}

bool masksAreFree(const AccessBuilder& b, int stride) {
  return isDense(b, stride) && (stride == 1 ? b.hasMaskedMoves() : b.hasMaskRegisters());
}

// A record of three is loaded as four, and the last from further back.
Values loadApart(AccessBuilder& b, EvenRecords records, int fields) {
  const int length = fields == 3 ? kSide : fields;
  Values all;
  for (int lane = 0; lane < b.lanes; lane++) {
    const int back = lane == b.lanes - 1 ? length - fields : 0;
    Value* record = b.loadSpan(records.index, records.offset + lane * records.stride - back, length);
    all.push_back(b.permute({record}, length, [&](int i) { return (i + back) % length; }));
  }
  return fieldsOf(b, all, fields);
}

// A load cannot fault within the page of an active lane's element, so it needs no mask there. With no active lane it
// reads the array's start.
Values loadWithinPage(AccessBuilder& b, EvenRecords records) {
  constexpr int kPageBytes = 4096;
  Value* first = b.select(b.anyLane(b.mask), startOf(b, records, b.i32(0)), b.i32(0));
  Value* address = b.module.addResult(*b.access(Opcode::Address, b.memory, {first}), kI64);
  Value* inPage = b.apply(Opcode::And, {address, b.i64(kPageBytes - 1)});
  Value* crosses = b.apply(Opcode::Gt, {inPage, b.i64(kPageBytes - b.lanes * b.memory->element.bytes())});
  return b.ifRarely(
      crosses, [&] { return loadInTurn(b, records, 1); },
      [&] { return Values{b.widen(b.loadSpan(first, 0, b.lanes))}; });
}

}  // namespace

Values loadRecords(AccessBuilder& b, EvenRecords records, int fields) {
  if (masksAreFree(b, records.stride)) return Block(b, records, fields).load();
  if (records.stride == 1 && fields == 1 && !b.allActive() && b.memory->isGlobal()) return loadWithinPage(b, records);
  return b.ifAllActive(
      [&] { return isDense(b, records.stride) ? Block(b, records, fields).load() : loadApart(b, records, fields); },
      [&] {
        if (!b.hasGathers()) return loadInTurn(b, records, fields);
        Value* first = b.splat(startOf(b, records, b.i32(0)));
        Value* ids = b.laneIds();
        Value* starts = b.add(first, b.mul(ids, b.splat(b.i32(records.stride))));
        Values values;
        for (int field = 0; field < fields; field++) {
          Value* indices = field == 0 ? starts : b.add(starts, b.splat(b.i32(field)));
          values.push_back(loadRecords(b, ScatteredRecords{indices, b.i32(0)}, 1)[0]);
        }
        return values;
      });
}

Values loadRecords(AccessBuilder& b, ScatteredRecords records, int fields) {
  if (fields == 1 && records.offset->is(0) && b.hasGathers()) {
    Op* gather = b.access(Opcode::Gather, b.memory, {records.indices, b.mask});
    return {b.module.addResult(*gather, records.indices->type.with(b.memory->element.scalar))};
  }
  Value* indices = records.indices;
  if (!b.allActive()) indices = b.select(b.mask, indices, b.zero(indices->type));
  Values all;
  all.reserve(b.lanes);
  for (int lane = 0; lane < b.lanes; lane++)
    all.push_back(b.loadSpan(plus(b, b.lane(indices, b.i32(lane)), records.offset), 0, fields));
  return fieldsOf(b, all, fields);
}

void storeRecords(AccessBuilder& b, EvenRecords records, const Values& fields) {
  const int count = static_cast<int>(fields.size());
  const bool hasGaps = count < std::abs(records.stride);
  const auto asBlock = [&] { return Block(b, records, count).store(fields); };
  if (b.hasMaskRegisters() && isDense(b, records.stride)) {
    asBlock();
    return;
  }
  b.ifAllActive(
      [&] {
        if (!hasGaps) return asBlock();
        int offset = records.offset - records.stride;
        for (Value* record : recordsOf(b, fields)) b.storeSpan(records.index, offset += records.stride, record);
        return Values{};
      },
      [&] {
        // Without mask registers, a masked store is slow on many processors.
        if (masksAreFree(b, records.stride)) return asBlock();
        return storeInTurn(b, [&](Value* lane) { return startOf(b, records, lane); }, fields);
      });
}

void storeRecords(AccessBuilder& b, ScatteredRecords records, const Values& fields) {
  const auto startOfLane = [&](Value* lane) { return b.add(b.lane(records.indices, lane), records.offset); };
  const auto inTurn = [&] { return storeInTurn(b, startOfLane, fields); };
  if (fields.size() == 1 && !b.allActive()) {
    inTurn();
    return;
  }
  b.ifAllActive(
      [&] {
        int lane = 0;
        for (Value* record : recordsOf(b, fields)) b.storeSpan(startOfLane(b.i32(lane++)), 0, record);
        return Values{};
      },
      inTurn);
}

}  // namespace tornado::passes
