// Loads, stores, atomics and address conversions.
#include <algorithm>
#include <atomic>

#include "simulator/isa/rounding.h"
#include "simulator/machine/access.h"
#include "simulator/sanitizer/kernel_sanitizer.h"

namespace tornado::sim {
namespace {

// Constant memory is global memory here.
Space takeSpace(Decoder& d) {
  constexpr std::array kSpaces{Space::kGeneric, Space::kGlobal, Space::kGlobal, Space::kShared, Space::kShared,
                               Space::kLocal,   Space::kParam,  Space::kParam,  Space::kParam};
  return kSpaces[1 + d.takeAny({"global", "const", "shared", "shared::cta", "local", "param", "param::entry",
                                "param::func"})];
}

// The offset of a named parameter's bytes, if that is what the operand is.
std::optional<Symbol> namedParameter(Decoder& d, Space space, const Operand& address, uint32_t bytes) {
  if (address.kind != Operand::Kind::kAddress) invalidPtx("expected an address");
  if (space != Space::kParam || address.name.empty()) return std::nullopt;
  Symbol symbol = d.symbol(address.name);
  if (symbol.kind != Symbol::Kind::kKernelParameter && symbol.kind != Symbol::Kind::kFrameVariable) return std::nullopt;
  if (address.offset < 0 || static_cast<uint64_t>(address.offset) + bytes > symbol.bytes) {
    invalidPtx("the access lies outside {}", address.name);
  }
  symbol.value += address.offset;
  return symbol;
}

// Emits the op that sets Warp::pointers.
void emitResolve(Decoder& d, Space space, const Operand& address, Access access, uint32_t bytes, uint32_t traits = 0) {
  const auto parameter = namedParameter(d, space, address, bytes);
  if (parameter && parameter->kind == Symbol::Kind::kFrameVariable && access != Access::kAtomic) {
    d.emit(resolveFrameOffset).offset = static_cast<int64_t>(parameter->value);
    return;
  }
  if (space == Space::kParam && !d.builder().function().isKernel) space = Space::kLocal;
  d.emitAddress(addressResolver(space), space, address).detail = accessDetail(access, bytes, traits);
}

template <typename T>
Cell<T> loadCell(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return toCell(value);
}

template <typename T>
void load(Warp& warp, const Op& op) {
  auto* cells = warp.cells<Cell<T>>(op.out);
  const int64_t offset = op.offset;
  warp.forActiveLanes([&](int lane) { cells[lane] = loadCell<T>(warp.pointers[lane] + offset); });
}

template <typename T>
void loadParameter(Warp& warp, const Op& op) {
  std::array<Cell<T>, kWarpSize> cells;
  cells.fill(loadCell<T>(warp.block().launch.parameters.data() + op.offset));
  warp.write(op.out, cells);
}

template <typename T>
void store(Warp& warp, const Op& op) {
  const auto* cells = warp.read<Cell<T>>(op.in[0]);
  const int64_t offset = op.offset;
  warp.forActiveLanes([&](int lane) {
    const auto value = static_cast<T>(cells[lane]);
    std::memcpy(warp.pointers[lane] + offset, &value, sizeof value);
  });
}

// One element of a store, for the sanitizer. The detail is its size.
void showValue(Warp& warp, const Op& op) {
  const size_t stride = op.detail == sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint32_t);
  const auto* cells = warp.read<std::byte>(op.in[0]);
  for (const int lane : LanesOf(warp.active())) {
    std::memcpy(warp.block().sanitizer->valueOf(lane) + op.offset, cells + lane * stride, op.detail);
  }
}

bool isSanitized(Decoder& d) { return d.builder().scope().module.sanitized; }

template <typename Make>
Handler byElement(Type type, Make make) {
  if (type.bytes == 1) return type.isSigned() ? make(int8_t{}) : make(uint8_t{});
  if (type.bytes == 2) return type.isSigned() ? make(int16_t{}) : make(uint16_t{});
  return byWidth(type, make);
}

// The modifiers and the data operand of ld and st.
struct Transfer {
  Space space;
  Type type;
  uint32_t traits;
  std::span<const Operand> elements;

  Transfer(Decoder& d, size_t operand) : space(takeSpace(d)), type(d.takeType()), traits(d.skipMemoryHints()) {
    const size_t count = size_t{1} << (1 + d.takeAny({"v2", "v4", "v8"}));
    const Operand& data = d.operand(operand);
    elements = data.kind == Operand::Kind::kList ? std::span(data.items) : std::span(&data, 1);
    if (elements.size() != count || bytes() > 32 || type == kPred) Decoder::unsupported();
    traits |= vectorOf(count) | unusedBytes(~d.usedBytes());
  }

  uint32_t bytes() const { return type.bytes * elements.size(); }
};

void ld(Decoder& d) {
  const Transfer transfer(d, 0);
  const Type type = transfer.type;
  const auto parameter = namedParameter(d, transfer.space, d.operand(1), transfer.bytes());
  const bool uniform = parameter && parameter->kind == Symbol::Kind::kKernelParameter;
  if (!uniform) emitResolve(d, transfer.space, d.operand(1), Access::kLoad, transfer.bytes(), transfer.traits);
  const Handler run = byElement(type, [&]<typename T>(T) -> Handler { return uniform ? loadParameter<T> : load<T>; });
  int64_t offset = uniform ? static_cast<int64_t>(parameter->value) : 0;
  for (const Operand& element : transfer.elements) {
    d.emit(run, d.out(element, type)).offset = offset;
    offset += type.bytes;
  }
}

void st(Decoder& d) {
  const Transfer transfer(d, 1);
  std::vector<std::pair<Slot, int64_t>> values;
  for (size_t i = 0; i < transfer.elements.size(); ++i) {
    const Operand& element = transfer.elements[i];
    if (element.name != "_") values.emplace_back(d.in(element, transfer.type), i * transfer.type.bytes);
  }
  uint32_t traits = transfer.traits;
  if (isSanitized(d) && values.size() == transfer.elements.size()) {
    traits |= kShowsValue;
    for (const auto& [value, offset] : values) {
      Op& op = d.emit(showValue, {}, {value});
      op.offset = offset;
      op.detail = transfer.type.bytes;
    }
  }
  emitResolve(d, transfer.space, d.operand(0), Access::kStore, transfer.bytes(), traits);
  const Handler run = byElement(transfer.type, []<typename T>(T) -> Handler { return store<T>; });
  for (const auto& [value, offset] : values) d.emit(run, {}, {value}).offset = offset;
}

enum class Atomic : uint8_t { kAdd, kMin, kMax, kAnd, kOr, kXor, kExchange, kCas, kIncrement, kDecrement };

template <typename T>
T updateInteger(Atomic operation, T old, T a, T b) {
  switch (operation) {
    case Atomic::kAdd: return static_cast<T>(toCell(old) + toCell(a));
    case Atomic::kMin: return std::min(old, a);
    case Atomic::kMax: return std::max(old, a);
    case Atomic::kAnd: return old & a;
    case Atomic::kOr: return old | a;
    case Atomic::kXor: return old ^ a;
    case Atomic::kExchange: return a;
    case Atomic::kCas: return old == a ? b : old;
    case Atomic::kIncrement: return old >= a ? 0 : old + 1;
    default: return old == 0 || old > a ? a : old - 1;
  }
}

// Really atomic, since the host may be using mapped memory at the same time.
template <typename T, typename Update>
void updateLanes(Warp& warp, const Op& op, Update update) {
  const auto* a = warp.read<Cell<T>>(op.in[0]);
  const auto* b = warp.read<Cell<T>>(op.in[1]);
  for (const int lane : LanesOf(warp.active())) {
    const std::atomic_ref<T> target(*reinterpret_cast<T*>(warp.pointers[lane]));
    T old = target.load();
    while (!target.compare_exchange_weak(old, update(lane, old, static_cast<T>(a[lane]), static_cast<T>(b[lane])))) {
    }
    warp.cells<Cell<T>>(op.out)[lane] = toCell(old);
  }
}

template <typename T>
void integerAtomic(Warp& warp, const Op& op) {
  updateLanes<T>(warp, op,
                 [&](int, T old, T a, T b) { return updateInteger(static_cast<Atomic>(op.detail), old, a, b); });
}

// In global memory it flushes subnormals; in shared memory it keeps them.
void floatAtomicAdd(Warp& warp, const Op& op) {
  updateLanes<uint32_t>(warp, op, [&](int lane, uint32_t old, uint32_t a, uint32_t) {
    const auto flush = [&](uint32_t bits) {
      return (warp.sharedLanes & laneBit(lane)) != 0 ? bits : flushSubnormal(bits);
    };
    return flush(toCell(fromCell<float>(flush(old)) + fromCell<float>(flush(a))));
  });
}

void doubleAtomicAdd(Warp& warp, const Op& op) {
  updateLanes<uint64_t>(warp, op, [](int, uint64_t old, uint64_t a, uint64_t) {
    return toCell(fromCell<double>(old) + fromCell<double>(a));
  });
}

void halfAtomicAdd(Warp& warp, const Op& op) {
  updateLanes<uint16_t>(warp, op, [](int, uint16_t old, uint16_t a, uint16_t) {
    return narrowToHalf(widenHalf(old, false) + widenHalf(a, false), false, Rounding::kNearest);
  });
}

// atom, and red, which has no result.
void atomic(Decoder& d) {
  const Space space = takeSpace(d);
  const auto operation =
      static_cast<Atomic>(d.takeOne({"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"}));
  const Type type = d.takeType();
  const uint32_t traits = d.skipMemoryHints() | kStrong | (operation == Atomic::kExchange ? kIgnoresOldValue : 0);
  Handler run = nullptr;
  if (type.isInteger()) {
    run = byInteger(type, []<typename T>(T) -> Handler { return integerAtomic<T>; });
  } else if (operation == Atomic::kAdd) {
    run = type == kF32                      ? floatAtomicAdd
          : type == kF64                    ? doubleAtomicAdd
          : type == kF16 && d.take("noftz") ? halfAtomicAdd
                                            : nullptr;
  }
  if (run == nullptr) Decoder::unsupported();

  const bool returns = d.opcode() == "atom";
  const size_t address = returns ? 1 : 0;
  const Slot a = d.in(address + 1, type);
  const Slot b = operation == Atomic::kCas ? d.in(address + 2, type) : a;
  emitResolve(d, space, d.operand(address), Access::kAtomic, type.bytes, traits);
  d.emit(run, returns ? d.out(0, type) : d.temporary(type), {a, b}).detail = static_cast<uint32_t>(operation);
  d.builder().block().polls |= returns;
}

void cvta(Decoder& d) {
  const bool fromGeneric = d.take("to");
  const Space space = takeSpace(d);
  if (space == Space::kGeneric || !d.take("u64")) Decoder::unsupported();
  if (space == Space::kGlobal) return d.copy(d.out(0, kB64), d.in(1, kB64));
  const uint64_t window = windowOf(space);
  d.emit(adder(kB64), d.out(0, kB64), {d.in(1, kB64), d.constant(fromGeneric ? -window : window, kB64)});
}

void isspacep(Decoder& d) {
  const Space space = takeSpace(d);
  if (space == Space::kGeneric) Decoder::unsupported();
  const uint64_t size = space == Space::kGlobal ? kFirstWindow : kWindowBytes;
  d.emit(lanewise([](uint64_t address, uint64_t base, uint64_t bytes) { return address - base < bytes; }),
         d.out(0, kPred), {d.in(1, kB64), d.constant(windowOf(space), kB64), d.constant(size, kB64)});
}

void fence(Decoder& d) {
  const uint32_t traits = d.skipMemoryHints();
  if (!isSanitized(d)) return;
  d.emit([](Warp& warp, const Op& op) { warp.block().sanitizer->fence(warp, op.detail != 0); }).detail =
      traits & kBlockScope;
}

void prefetch(Decoder& d) {
  takeSpace(d);
  d.takeAny({"L1", "L2"});
  d.skipMemoryHints();
  d.operand(0);
}

}  // namespace

std::span<const Opcode> memoryOpcodes() {
  static constexpr Opcode kOpcodes[] = {
      {"ld", ld},
      {"ldu", ld},
      {"st", st},
      {"atom", atomic},
      {"red", atomic},
      {"cvta", cvta},
      {"isspacep", isspacep},
      {"membar", fence},
      {"fence", fence},
      {"prefetch", prefetch},
  };
  return kOpcodes;
}

}  // namespace tornado::sim
