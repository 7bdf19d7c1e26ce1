#include "ir/legal_rules.h"

#include <algorithm>
#include <span>

namespace tornado::ir {
namespace {

using enum Opcode;
using Values = std::span<Value* const>;

constexpr size_t kMostFields = 4;
constexpr int kMostMaskBits = 32;

bool allAre(Values values, Type type) {
  return std::ranges::all_of(values, [&](const Value* value) { return value->type == type; });
}

bool are(Values values, std::initializer_list<Type> types) {
  return std::ranges::equal(values, types, {}, &Value::type);
}

bool isNumber(const Value* value) { return value->isConstant() && value->type == kI32; }

bool isPermutation(const Op& op) {
  if (op.results.size() != 1 || op.operands.size() <= op.result()->type.lanes) return false;
  const Type to = op.result()->type;
  const Type from = op.operands[0]->type;
  const Values sources = Values(op.operands).first(op.operands.size() - to.lanes);
  const auto namesLane = [&](const Value* lane) {
    return isNumber(lane) && lane->bits >= 0 && lane->bits < std::ssize(sources) * from.lanes;
  };
  return to.isVector() && to.scalar == from.scalar && allAre(sources, from) &&
         std::ranges::all_of(Values(op.operands).last(to.lanes), namesLane);
}

// An access of a vector of lanes has a place, then the values that it stores, and then perhaps a mask.
struct LaneAccess {
  explicit LaneAccess(const Op& op, bool stores) : place(op.operands), fields(op.results) {
    if (place.size() > 1 && place.back()->type.isBool()) {
      mask = place.back();
      place = place.first(place.size() - 1);
    }
    if (!stores || place.empty()) return;
    const auto isScalar = [](const Value* value) { return !value->type.isVector(); };
    size_t count = 1;
    if (op.code == StoreRun || op.code == StoreFields)
      count = std::find_if(place.rbegin(), place.rend(), isScalar) - place.rbegin();
    fields = place.last(count);
    place = place.first(place.size() - count);
  }

  Values place;
  Values fields;  // loaded or stored
  const Value* mask = nullptr;
};

bool isLaneAccess(const Op& op) {
  const bool stores = op.effect() == Effect::Write;
  const LaneAccess access(op, stores);
  const auto& [place, fields, mask] = access;
  if (place.empty() || fields.empty()) return false;
  const Type type = fields[0]->type;
  const Type indices = type.with(Scalar::I32);
  const Type element = type.with(op.memory->element.scalar);
  if (!allAre(fields, type) || (mask != nullptr && mask->type != type.with(Scalar::Bool))) return false;
  if (op.code == ScatterAdd ? !are(op.results, {type}) : stores && !op.results.empty()) return false;
  if (op.code == LoadLanes || op.code == StoreLanes)
    return are(place, {kI32}) && fields.size() == 1 && (type == element || type == element.widened());
  if (type != element.widened() || !type.isVector()) return false;
  const Values hints = place.subspan(1);
  switch (op.code) {
    case LoadFields:
    case StoreFields:
      return are(place, {kI32, kI32}) && isNumber(place[1]) && fields.size() <= kMostFields &&
             std::ssize(fields) <= std::abs(place[1]->bits);
    case LoadRun:
    case StoreRun: return are(place, {indices, kI32}) && fields.size() == kMostFields && mask != nullptr;
    case ScatterAdd: return are(place, {indices}) && mask != nullptr;
    default:
      return place[0]->type == indices && mask != nullptr && std::ranges::all_of(hints, isNumber) &&
             hints.size() <= 1 && fields.size() <= (hints.empty() ? 2 : 1);
  }
}

bool isScalarAccess(const Op& op) {
  const Values in = op.operands;
  const Values out = op.results;
  const Type word = are(out, {kI64}) ? kI64 : kI32;
  const Type element = op.is(&attr::Atomic::isOnWords) ? word : op.memory->element.widened();
  const Type address = op.memory->space == Space::Shared ? kI32 : kI64;
  const bool isPrivate = op.memory->space == Space::Private;
  const auto isRun = [&](Values values) {
    return (values.size() == 1 || values.size() == 2 || values.size() == 4) && allAre(values, element);
  };
  switch (op.code) {
    case WarpExchange:
    case WarpShift: return isPrivate && in.empty() && out.empty();
    case Get: return isPrivate && in.empty() && are(out, {element});
    case Set: return isPrivate && are(in, {element}) && out.empty();
    case Prefetch: return are(in, {kI32}) && out.empty();
    case LoadVolatile: return are(in, {kI32}) && are(out, {element});
    case StoreVolatile: return are(in, {kI32, element}) && out.empty();
    case Address: return are(in, {kI32}) && are(out, {address});
    case LoadAt: return are(in, {address}) && isRun(out);
    default: return !in.empty() && in[0]->type == address && isRun(in.subspan(1)) && out.empty();
  }
}

// Of one operand and one result.
bool isOnLanes(const Op& op, Type from, Type to) {
  const Type lane{from.scalar};
  switch (op.code) {
    case Splat: return from == lane && to.isVector() && to.scalar == from.scalar;
    case AnyLane: return from.isBool() && from.isVector() && to == kBool;
    case LaneBits: return from.isBool() && from.isVector() && from.lanes <= kMostMaskBits && to == kI32;
    default: return from == lane && !from.isBool() && to == from;
  }
}

}  // namespace

bool isLegalizedAccess(Opcode code) {
  return code == WarpExchange || code == WarpShift || (code >= Get && code <= StoreFields) || code == LoadVolatile ||
         code == StoreVolatile || (code >= Address && code <= StoreAt);
}

bool isWellFormedLegalizedOp(const Op& op) {
  const Values in = op.operands;
  const Values out = op.results;
  if (op.code >= LoadLanes && op.code <= StoreFields && op.code != Prefetch) return isLaneAccess(op);
  if (isLegalizedAccess(op.code)) return isScalarAccess(op);
  switch (op.code) {
    case RangeBegin:
    case RangeEnd:
    case LaneCount:
    case FirstFault:
    case LaunchNumber: return in.empty() && are(out, {kI32});
    case LaneId: return in.empty() && out.size() == 1 && out[0]->type.scalar == Scalar::I32;
    case Require: return are(in, {kBool, kI32, kI32, kI32, kI32, kI32}) && out.empty();
    case Report: return are(in, {kI32, kI32, kI32, kI32, kI32}) && out.empty();
    case Fence: return in.empty() && out.empty();
    case Permute: return isPermutation(op);
    case WarpRead: return out.size() == 1 && !out[0]->type.isVector() && are(in, {out[0]->type, kI32});
    case Extract:
      return in.size() == 2 && in[0]->type.isVector() && in[1]->type == kI32 && are(out, {Type{in[0]->type.scalar}});
    default: return in.size() == 1 && out.size() == 1 && isOnLanes(op, in[0]->type, out[0]->type);
  }
}

}  // namespace tornado::ir
