// mov, with its packing and unpacking forms.
#include "simulator/isa/lanewise.h"

namespace tornado::sim {
namespace {

Type elementType(Type whole, const Operand& list) {
  const size_t count = list.items.size();
  if ((count != 2 && count != 4) || whole.bytes < count || !whole.isInteger()) Decoder::unsupported();
  return {Type::Kind::kBits, static_cast<uint8_t>(whole.bytes / count)};
}

void pack(Decoder& d, Type type, const Operand& list) {
  const Type element = elementType(type, list);
  const Slot bits = d.constant(8 * element.bytes);
  const Handler append = byWidth(type, []<typename T>(T) {
    return hotLanewise(
        [](T high, uint32_t low, uint32_t width) -> T { return high << width | (low & ((T{1} << width) - 1)); });
  });
  Slot value = d.constant(0, type);
  const Slot out = d.out(0, type);
  for (size_t i = list.items.size(); i-- > 0;) {
    value = d.emit(append, i == 0 ? out : d.temporary(type), {value, d.in(list.items[i], element), bits}).out;
  }
}

void unpack(Decoder& d, Type type, const Operand& list) {
  const Type element = elementType(type, list);
  const Handler extract = byWidth(type, []<typename T>(T) {
    return hotLanewise([](T whole, uint32_t shift) { return static_cast<uint32_t>(whole >> shift); });
  });
  const Slot whole = d.in(1, type);
  for (size_t i = 0; i < list.items.size(); ++i) {
    d.emit(extract, d.out(list.items[i], element), {whole, d.constant(8 * element.bytes * i)});
  }
}

void mov(Decoder& d) {
  const Type type = d.takeType();
  if (d.operand(0).kind == Operand::Kind::kList) return unpack(d, type, d.operand(0));
  if (d.operand(1).kind == Operand::Kind::kList) return pack(d, type, d.operand(1));
  d.copy(d.out(0, type), d.in(1, type));
}

}  // namespace

std::span<const Opcode> moveOpcodes() {
  static constexpr Opcode kOpcodes[] = {{"mov", mov}};
  return kOpcodes;
}

}  // namespace tornado::sim
