#include "passes/tensor/fragments.h"

#include <algorithm>
#include <array>
#include <map>

#include "ir/tensor.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// One byte of a value, counted from the lowest. With no value, zero.
struct Byte {
  Value* of = nullptr;
  int index = 0;
  auto operator<=>(const Byte&) const = default;
};

using Word = std::array<Byte, ir::kWordBytes>;

// Where the byte was before it was shifted, masked and joined with others.
Byte originOf(Byte byte, int depth = 0) {
  constexpr int kMostSteps = 12;
  if (byte.of == nullptr || byte.of->kind != Value::Kind::Result || depth == kMostSteps) return byte;
  const Op& op = *byte.of->op;
  const auto from = [&](size_t operand, int index) { return originOf({op.operands[operand], index}, depth + 1); };
  if (op.code == ToByte || op.code == ToShort)
    return byte.index < (op.code == ToByte ? 1 : 2) ? from(0, byte.index) : byte;
  if (op.code == Or) {
    const Byte first = from(0, byte.index);
    const Byte second = from(1, byte.index);
    return first.of == nullptr ? second : second.of == nullptr ? first : byte;
  }
  if (!op.isPure() || op.operands.size() != 2 || !op.operands[1]->isConstant()) return byte;
  const ir::Bits constant = op.operands[1]->bits;
  if (op.code == And) {
    const auto mask = static_cast<uint8_t>(constant >> (8 * byte.index));
    return mask == 0 ? Byte{} : mask == UINT8_MAX ? from(0, byte.index) : byte;
  }
  if (constant % 8 != 0) return byte;
  const int distance = static_cast<int>(constant & 31) / 8;
  if (op.code == Shl) return byte.index < distance ? Byte{} : from(0, byte.index - distance);
  return op.code == Shr && byte.index + distance < ir::kWordBytes ? from(0, byte.index + distance) : byte;
}

class Packer {
 public:
  Packer(ir::Module& module, ir::Function& function) : module_(module) {
    std::vector<Op*> products;
    note(function.body, products);
    for (Op* product : products) {
      for (Value*& operand : std::span(product->operands).first(ir::kWordsOfA + ir::kWordsOfB)) {
        if (Value* word = find({{{operand, 0}, {operand, 1}, {operand, 2}, {operand, 3}}})) operand = word;
      }
    }
  }

 private:
  void note(ir::Region& region, std::vector<Op*>& products) {
    for (Op* op : region.ops) {
      homes_[op] = &region;
      if (op->code == MatrixMultiply) products.push_back(op);
      for (ir::Region& nested : op->regions) note(nested, products);
    }
  }

  // A value that is made of these bytes, or null if it would have to be computed.
  Value* find(Word word) {
    for (Byte& byte : word) byte = originOf(byte);
    Value* first = word[0].of;
    if (first == nullptr) return nullptr;
    if (word == Word{{{first, 0}, {first, 1}, {first, 2}, {first, 3}}}) return first;
    const auto meetsFirst = [&](Byte byte) {
      return byte.of != nullptr && byte.of->op == first->op && byte.of->kind == first->kind;
    };
    const bool isCarried = first->op != nullptr && first->op->effect() == ir::Effect::Control &&
                           first->op->code != Parallel && std::ranges::all_of(word, meetsFirst);
    return isCarried ? carry(word) : nullptr;
  }

  // The bytes are those of one op's arguments, or of its results. Adds another for the whole word.
  Value* carry(const Word& word) {
    if (const auto found = carried_.find(word); found != carried_.end()) return found->second;
    Op& op = *word[0].of->op;
    const bool isArgument = word[0].of->kind == Value::Kind::Argument;
    std::vector<Op*> senders = jumpsTo(op, isArgument ? Continue : Break);
    if (isArgument) senders.push_back(&op);
    const std::vector<Value*>& receivers = isArgument ? op.body().arguments : op.results;
    const size_t place = receivers.size();
    Value* whole = isArgument ? module_.addArgument(op, ir::kI32, "word") : module_.addResult(op, ir::kI32, "word");
    carried_[word] = whole;
    for (Op* sender : senders) sender->operands.push_back(nullptr);
    for (Op* sender : senders) {
      Word sent = word;
      for (Byte& byte : sent) byte.of = sender->operands[std::ranges::find(receivers, byte.of) - receivers.begin()];
      Value* known = find(sent);
      sender->operands[place] = known != nullptr ? known : computeBefore(*sender, sent);
    }
    return whole;
  }

  Value* computeBefore(const Op& user, const Word& word) {
    ir::Region code;
    ir::Builder b(module_, code, user.location);
    std::array<Value*, ir::kWordBytes> parts{};
    std::ranges::transform(word, parts.begin(),
                           [&](Byte byte) { return b.apply(Shr, {byte.of, b.i32(8 * byte.index)}); });
    Value* joined = ir::joinParts(b, parts);
    std::vector<Op*>& ops = homes_.at(&user)->ops;
    ops.insert(std::ranges::find(ops, &user), code.ops.begin(), code.ops.end());
    return joined;
  }

  ir::Module& module_;
  std::unordered_map<const Op*, ir::Region*> homes_;
  std::map<Word, Value*> carried_;
};

}  // namespace

void keepFragmentsPacked(ir::Module& module) { const Packer packer(module, module.entry); }

}  // namespace tornado::passes
