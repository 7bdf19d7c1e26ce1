// Loads, stores, atomics and copies.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/ptx/assembler.h"

namespace tornado::codegen::ptx {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using Kind = Assembler::Kind;
using enum ir::Opcode;

// Well within the 32 bits of an instruction's offset.
constexpr int64_t kFarthestOffset = int64_t{1} << 30;
constexpr int kWidestAccess = 16;
constexpr int64_t kLongestUnrolledClear = 32;

struct Place {
  Operand base;
  int64_t offset = 0;

  std::string pattern() const { return offset == 0 ? "[#]" : fmt::format("[#+{}]", offset); }
};

std::string_view spaceOf(const ir::Memory& memory) {
  return memory.isGlobal() ? "global" : memory.space == ir::Space::Shared ? "shared" : "local";
}

Type elementOf(const Op& op) { return op.is(&attr::Atomic::isOnWords) ? ir::kI32 : op.memory->element; }

Register addressOf(Assembler& a, const Op& op, const Value* index, bool isUnsigned = false) {
  const auto make = [&] {
    const Type type = addressType(*op.memory);
    const char* mnemonic = !type.isWide() ? "mad.lo.s32" : isUnsigned ? "mad.wide.u32" : "mad.wide.s32";
    return a.compute(type, mnemonic, {a.inRegister(index), literal(elementOf(op).bytes()), a.base(op.memory)});
  };
  return elementOf(op) == op.memory->element ? a.once({op.memory, index, isUnsigned}, make) : make();
}

// A constant that is added to the index goes into the instruction, even if the sum may wrap. The sum is in bounds, so
// with a positive constant it did not wrap, and with a negative one the other term is right when taken as unsigned.
Place placeOf(Assembler& a, const Op& op) {
  const Value* index = op.operands[0];
  const int64_t bytes = elementOf(op).bytes();
  const auto isNear = [&](const Value* count) {
    return count->isConstant() && std::abs(count->bits * bytes) <= kFarthestOffset;
  };
  if (isNear(index)) {
    const std::string symbol = a.symbol(op.memory);
    return {symbol.empty() ? Operand(a.base(op.memory)) : symbol, index->bits * bytes};
  }
  const Op* sum = index->producer(Add);
  if (sum == nullptr || !isNear(sum->operands[1])) return {addressOf(a, op, index)};
  const int64_t offset = sum->operands[1]->bits * bytes;
  const bool isUnsigned = offset < 0 && !sum->is(&attr::Arithmetic::neverOverflows) && addressType(*op.memory).isWide();
  return {addressOf(a, op, sum->operands[0], isUnsigned), offset};
}

// "volatile.global.v4.f32". No other thread sees private memory.
std::string modifiersOf(const Assembler& a, const Op& op, size_t count) {
  const bool isVolatile =
      (op.code == LoadVolatile || op.code == StoreVolatile) && op.memory->space != ir::Space::Private;
  return fmt::format("{}{}{}{}.{}", isVolatile ? "volatile." : "", spaceOf(*op.memory),
                     !isVolatile && a.isReadOnly(op.memory) ? ".nc" : "", count > 1 ? fmt::format(".v{}", count) : "",
                     storedName(elementOf(op)));
}

// Calls `access(place, first, count)` for each part of the op's elements that one instruction can move.
void inParts(Assembler& a, const Op& op, size_t elements, const auto& access) {
  const auto* at = op.find<attr::Offset>();
  Place place = at != nullptr ? Place{a.inRegister(op.operands[0]), at->bytes} : placeOf(a, op);
  const size_t count = std::min<size_t>(elements, kWidestAccess / elementOf(op).bytes());
  for (size_t first = 0; first < elements; first += count, place.offset += kWidestAccess) access(place, first, count);
}

void load(Assembler& a, const Op& op) {
  const Type type = op.result()->type;
  inParts(a, op, op.results.size(), [&](const Place& place, size_t first, size_t count) {
    std::vector<Register> loaded(count);
    for (Register& reg : loaded) reg = a.code().newRegister(type.isBool() ? ir::kI32 : type);
    a.emit(op.code == LoadVolatile ? Kind::Effect : Kind::Pure,
           fmt::format("ld.{} {}, {}", modifiersOf(a, op, count), listOf('=', count), place.pattern()), loaded,
           {place.base});
    for (size_t i = 0; i < count; i++) a.alias(op.results[first + i], a.fromStored(type, loaded[i]));
  });
}

// A store truncates, so a narrow value need not be extended first.
Operand stored(Assembler& a, const Value* value, Type element) {
  if (!element.isNarrow()) return a.toStored(value);
  value = lowBits(value, element.bytes());
  const Op* rounding = value->producer(FloatToHalf);
  return rounding != nullptr ? halfOf(a, rounding->operands[0]) : a.inRegister(value);
}

void store(Assembler& a, const Op& op) {
  inParts(a, op, op.operands.size() - 1, [&](const Place& place, size_t first, size_t count) {
    std::vector inputs{place.base};
    for (size_t i = 0; i < count; i++) inputs.push_back(stored(a, op.operands[1 + first + i], elementOf(op)));
    a.emit(Kind::Effect, fmt::format("st.{} {}, {}", modifiersOf(a, op, count), place.pattern(), listOf('#', count)),
           {}, std::move(inputs));
  });
}

// "add.u32", or nothing if the machine has no such atomic.
std::string atomicOperation(const Op& op) {
  const Type type = elementOf(op);
  if (type.isNarrow() || type.isBool() || op.memory->space == ir::Space::Private) return {};
  const int bits = 8 * type.bytes();
  switch (const ir::Opcode code = op.code == Reduce ? op.get<attr::Combine>().with : op.code) {
    case AtomicExchange: return fmt::format("exch.b{}", bits);
    case AtomicCas: return fmt::format("cas.b{}", bits);
    case Add:
    case AtomicAdd:
      if (type == ir::kF32 && op.memory->isGlobal() && !op.is(&attr::Atomic::mayFlush)) return {};
      return fmt::format("add.{}{}", type.isFloat() ? 'f' : 'u', bits);
    case Min:
    case Max: return type.isFloat() ? "" : fmt::format("{}.s{}", info(code).mnemonic, bits);
    case And:
    case Or:
    case Xor: return fmt::format("{}.b{}", info(code).mnemonic, bits);
    default: return {};
  }
}

void atomic(Assembler& a, const Op& op) {
  const std::string operation = atomicOperation(op);
  if (operation.empty()) cannotSpell(op);
  const Place place = placeOf(a, op);
  std::vector inputs{place.base, a.operand(op.operands[1])};
  if (op.code == AtomicCas) inputs.push_back(a.operand(op.operands[2]));
  const bool answers = op.code != Reduce && (op.code != AtomicAdd || a.uses(op.result()) != 0);
  a.emit(Kind::Effect,
         fmt::format("{}.{}.{} {}{}, #{}", answers ? "atom" : "red", spaceOf(*op.memory), operation,
                     answers ? "=, " : "", place.pattern(), op.code == AtomicCas ? ", #" : ""),
         answers ? a.define(op.results) : std::vector<Register>{}, std::move(inputs));
}

// With the widest store that divides the array.
void clear(Assembler& a, const Op& op) {
  const int64_t bytes = int64_t{op.memory->length} * op.memory->element.bytes();
  if (op.memory->space == ir::Space::Argument || op.memory->asLongAs != nullptr) cannotSpell(op);
  if (bytes == 0) return;
  const int64_t step = std::min<int64_t>(bytes & -bytes, kWidestAccess);
  const auto zero = [&](const Place& place) {
    const std::string type = step == kWidestAccess ? "v2.b64" : fmt::format("b{}", 8 * step);
    a.emit(Kind::Effect,
           fmt::format("st.{}.{} {}, {}", spaceOf(*op.memory), type, place.pattern(),
                       step == kWidestAccess ? "{0, 0}" : "0"),
           {}, {place.base});
  };
  const Register base = a.base(op.memory);
  if (bytes <= kLongestUnrolledClear * step) {
    for (int64_t offset = 0; offset < bytes; offset += step) zero({base, offset});
    return;
  }
  const Type type = addressType(*op.memory);
  const std::string add = fmt::format("add.{}", typeName(type));
  const Register place = a.compute(type, add, {base, literal(bytes)});
  const int heat = a.block().heat;
  const Label again = a.newLabel();
  const Label done = a.newLabel();
  a.jump(again);
  a.place(again, heat < 0 ? heat : heat + 1);
  a.computeInto(place, add, {place, literal(-step)});
  zero({place});
  a.branch({a.compute(ir::kBool, fmt::format("setp.ne.{}", typeName(type)), {place, base})}, again, done);
  a.place(done, heat);
}

void loadMatrix(Assembler& a, const Op& op) {
  const Place place = placeOf(a, op);
  const size_t count = op.results.size();
  a.emit(Kind::Pinned,
         fmt::format("ldmatrix.sync.aligned.m8n8.x{}{}.shared.b16 {}, {}", count,
                     op.is(&attr::MatrixLoad::isTransposed) ? ".trans" : "", count == 1 ? "{=}" : listOf('=', count),
                     place.pattern()),
         a.define(op.results), {place.base});
}

// A tile is read once, so it need not stay in the first-level cache. Only the widest copy can say so.
void copyAsynchronously(Assembler& a, const Op& op) {
  const Op* source = op.operands[1]->producer(AsyncSource);
  const Place to = placeOf(a, op);
  const Place from = source != nullptr ? placeOf(a, *source) : Place{a.inRegister(op.operands[1])};
  const int bytes = op.get<attr::Copy>().bytes;
  a.emit(Kind::Effect,
         fmt::format("cp.async.{}.shared.global {}, {}, {}", bytes == 16 ? "cg" : "ca", to.pattern(), from.pattern(),
                     bytes),
         {}, {to.base, from.base});
}

void address(Assembler& a, const Op& op) {
  const Value* index = op.operands[0];
  if (!index->isConstant()) return a.alias(op.result(), addressOf(a, op, index));
  const Type type = op.result()->type;
  const Register base = a.base(op.memory);
  if (index->is(0)) return a.alias(op.result(), base);
  a.computeInto(a.define(op.result()), fmt::format("add.{}", typeName(type)),
                {base, literal(index->bits * op.memory->element.bytes())});
}

}  // namespace

bool spellAccess(Assembler& a, const Op& op) {
  switch (op.code) {
    case Load:
    case LoadAt:
    case LoadVolatile: load(a, op); break;
    case Store:
    case StoreAt:
    case StoreVolatile: store(a, op); break;
    case AtomicAdd:
    case AtomicExchange:
    case AtomicCas:
    case Reduce: atomic(a, op); break;
    case Clear: clear(a, op); break;
    case Address:
    case AsyncSource: address(a, op); break;
    case LoadMatrix: loadMatrix(a, op); break;
    case AsyncCopy: copyAsynchronously(a, op); break;
    default: return false;
  }
  return true;
}

}  // namespace tornado::codegen::ptx
