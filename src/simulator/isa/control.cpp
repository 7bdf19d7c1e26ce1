// Branches and calls.
#include "simulator/isa/lanewise.h"

namespace tornado::sim {
namespace {

void bra(Decoder& d) {
  d.take("uni");
  d.builder().addTarget(d.operand(0).name);
  d.builder().endBlock(Exit::kJump, {}, false);
}

void brx(Decoder& d) {
  d.takeOne({"idx"});
  d.take("uni");
  const Op control = d.makeOp(nullptr, {}, {d.in(0, kB32)});
  d.builder().addTargetList(d.operand(1).name);
  d.builder().endBlock(Exit::kSwitch, control, false);
}

// The parameters in the list at `index`, if there is a list; then `index` moves on.
std::vector<Extent> takeParameters(Decoder& d, size_t& index) {
  std::vector<Extent> extents;
  if (index == d.operandCount() || d.operand(index).kind != Operand::Kind::kList) return extents;
  for (const Operand& item : d.operand(index++).items) {
    const Symbol symbol = d.symbol(item.name);
    if (symbol.kind != Symbol::Kind::kFrameVariable) Decoder::unsupported();
    extents.push_back({static_cast<uint32_t>(symbol.value), symbol.bytes});
  }
  return extents;
}

void call(Decoder& d) {
  d.take("uni");
  size_t index = 0;
  std::vector<Extent> results = takeParameters(d, index);
  const Slot callee = d.in(index++, kB64);
  std::vector<Extent> arguments = takeParameters(d, index);
  if (callee.bank != Bank::kConstant) {
    d.operand(index);  // its prototype
    d.builder().function().callsIndirectly = true;
  }
  Block& site = d.builder().endBlock(Exit::kCall, d.makeOp(nullptr, {}, {callee}), true);
  site.results = std::move(results);
  site.arguments = std::move(arguments);
}

void ret(Decoder& d) {
  d.take("uni");
  d.builder().endBlock(Exit::kReturn, {}, false);
}

void exit(Decoder& d) { d.builder().endBlock(Exit::kExit, {}, false); }

void trap(Decoder& d) {
  d.emit([](Warp& warp, const Op& op) {
    warp.fault(CUDA_ERROR_LAUNCH_FAILED, op, std::countr_zero(warp.active()), "trap");
  });
  exit(d);
}

void nanosleep(Decoder& d) {
  d.takeOne({"u32"});
  d.operand(0);
  d.builder().block().polls = true;
}

}  // namespace

std::span<const Opcode> controlOpcodes() {
  static constexpr Opcode kOpcodes[] = {
      {"bra", bra},   {"brx", brx},   {"call", call},           {"ret", ret},
      {"exit", exit}, {"trap", trap}, {"nanosleep", nanosleep},
  };
  return kOpcodes;
}

}  // namespace tornado::sim
