#include "passes/print_log.h"

#include <algorithm>
#include <utility>

#include "passes/outline.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int32_t kLogElements = 1 << 20;
// A record is its site, three indices that give its place in the JVM's order, and its values.
constexpr size_t kHeader = 4;

Value* asWord(ir::Builder& b, Value* value) {
  return b.convert(value->type.isFloat() ? b.apply(Bitcast, {value}) : value, ir::kI64);
}

void appendRecord(ir::Builder& b, const Op& print, std::vector<Value*> words) {
  ir::Module& module = b.module;
  if (module.printLog == nullptr)
    module.printLog = module.newMemory("print_log", ir::kI64, ir::Space::Temporary, kLogElements);
  words.resize(kHeader - 1, b.i32(0));
  words.insert(words.begin(), b.i32(print.attribute));
  words.insert(words.end(), print.operands.begin(), print.operands.end());
  Value* used = b.access(AtomicAdd, module.printLog, {b.i32(0), b.i64(std::ssize(words))})->result();
  // A record that does not fit still leaves its site, from which the reader can tell.
  const auto storeIfRoom = [&](int32_t first, int32_t end) {
    Op* fits = b.guard(b.apply(Lt, {used, b.i64(kLogElements - end)}));
    ir::Builder inside = b.inside(fits);
    for (int32_t i = first; i < end; i++)
      inside.store(module.printLog, inside.add(inside.convert(used, ir::kI32), b.i32(i + 1)), asWord(inside, words[i]));
    inside.breakTo(fits);
  };
  storeIfRoom(0, 1);
  storeIfRoom(1, static_cast<int32_t>(words.size()));
}

void lowerIn(ir::Module& module, const ir::Function& kernel, ir::Region& region, const std::vector<Value*>& indices) {
  for (Op* op : std::exchange(region.ops, {})) {
    std::vector<Value*> inner = indices;
    if (op->code == Parallel) inner.push_back(op->body().arguments[0]);
    for (ir::Region& nested : op->regions) lowerIn(module, kernel, nested, inner);
    if (op->code != Print) {
      region.ops.push_back(op);
      continue;
    }
    ir::Builder b(module, region, op->location);
    appendRecord(
        b, *op,
        kernel.schedule == ir::Schedule::Loops ? indices : std::vector{b.globalId(2), b.globalId(1), b.globalId(0)});
  }
}

}  // namespace

void lowerPrints(ir::Module& module) {
  if (module.printSites.empty()) return;
  for (ir::Function& kernel : module.kernels) {
    lowerIn(module, kernel, kernel.body, {});
    listBuffers(kernel);
  }
}

PrintedOutput decodePrintLog(const ir::Module& module, std::span<const int64_t> log) {
  PrintedOutput output;
  output.overflowed = log[0] >= std::ssize(log);
  std::vector<std::span<const int64_t>> records;
  for (auto rest = log.subspan(1, std::min<size_t>(log[0], log.size() - 1));
       !rest.empty() && static_cast<size_t>(rest[0]) < module.printSites.size();) {
    const auto& arguments = module.printSites[rest[0]].message.arguments;
    const size_t size = kHeader + arguments.size() - std::ranges::count(arguments, 'T', &ir::Message::Argument::kind);
    if (size > rest.size()) break;
    records.push_back(rest.first(size));
    rest = rest.subspan(size);
  }
  std::ranges::stable_sort(records, [](auto a, auto b) {
    return std::ranges::lexicographical_compare(a.subspan(1, kHeader - 1), b.subspan(1, kHeader - 1));
  });
  for (const auto record : records)
    output.records.push_back({static_cast<int>(record[0]), {record.begin() + kHeader, record.end()}});
  return output;
}

}  // namespace tornado::passes
