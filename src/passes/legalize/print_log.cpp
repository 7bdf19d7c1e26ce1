#include "passes/legalize/print_log.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "passes/outline/outline.h"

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

void appendRecord(ir::Builder& b, int32_t site, std::vector<Value*> words, const std::vector<Value*>& values) {
  ir::Module& module = b.module;
  if (module.printLog == nullptr)
    module.printLog = module.newMemory("print_log", ir::kI64, ir::Space::Temporary, kLogElements);
  words.resize(kHeader - 1, b.i32(0));
  words.insert(words.begin(), b.i32(site));
  words.insert(words.end(), values.begin(), values.end());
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

// A thread that is about to fault leaves a record with this site, as the JVM would print nothing after it.
int32_t siteOfFaults(const ir::Module& module) { return static_cast<int32_t>(module.printSites.size()); }

size_t valueCount(const ir::Module& module, int64_t site) {
  if (site == siteOfFaults(module)) return 0;
  const auto& arguments = module.printSites[site].message.arguments;
  return arguments.size() - std::ranges::count(arguments, 'T', &ir::Message::Argument::kind);
}

// Threads that wait for each other do not run one after another, so what a later one printed may have come first.
bool printsInOrder(const ir::Module& module, const ir::Function& kernel) {
  bool printsText = false;
  bool waits = false;
  ir::walk(kernel.body, [&](const Op& op) {
    printsText |= op.code == Print && !module.printSites[op.get<attr::Print>().site].message.format.empty();
    waits |= op.effect() == ir::Effect::Sync;
  });
  return printsText && !waits;
}

// The values of an exception that do not fit in its fault.
bool carriesException(const ir::Module& module, const Op& print) {
  return module.printSites[print.get<attr::Print>().site].message.format.empty() && !print.operands.empty();
}

// A positive int that is no lower for a place that comes earlier.
Value* priorityOf(ir::Builder& b, const std::vector<Value*>& place) {
  constexpr int32_t kRange = 1 << 29;  // of each index
  Value* priority = b.i32(INT32_MAX);
  int32_t base = INT32_MAX;
  for (Value* index : place | std::views::reverse) {
    Value* own = b.sub(b.i32(base), b.apply(Min, {index, b.i32(kRange - 1)}));
    priority = b.select(b.apply(Gt, {index, b.i32(0)}), own, priority);
    base -= kRange;
  }
  return priority;
}

class Lowering {
 public:
  Lowering(ir::Module& module, const ir::Function& kernel, ir::Memory*& earliest)
      : module_(module), kernel_(kernel), earliest_(earliest), logsFaults_(printsInOrder(module, kernel)) {}

  void lower(ir::Region& region, const std::vector<Value*>& indices) {
    for (Op* op : std::exchange(region.ops, {})) {
      std::vector<Value*> inner = indices;
      if (op->code == Parallel) inner.push_back(op->body().arguments[0]);
      for (ir::Region& nested : op->regions) lower(nested, inner);
      isPastInnerLoop_ |= op->code == Parallel;
      ir::Builder b(module_, region, op->location);
      if (op->code == Check && logsFaults_) {
        Op* fails = b.guard(b.negate(op->operands[0]));
        ir::Builder inside = b.inside(fails);
        appendIfEarliest(inside, siteOfFaults(module_), placeOf(inside, indices), {});
        inside.breakTo(fails);
      }
      if (op->code != Print) {
        region.ops.push_back(op);
      } else if (carriesException(module_, *op)) {
        appendIfEarliest(b, op->get<attr::Print>().site, placeOf(b, indices), op->operands);
      } else {
        appendRecord(b, op->get<attr::Print>().site, placeOf(b, indices), op->operands);
      }
    }
  }

 private:
  // Every thread may fault, and only the earliest counts. One that knows of an earlier one leaves the log's room to it.
  void appendIfEarliest(ir::Builder& b, int32_t site, const std::vector<Value*>& place,
                        const std::vector<Value*>& values) {
    if (earliest_ == nullptr) earliest_ = module_.newMemory("earliest_fault", ir::kI32, ir::Space::Temporary, 1);
    Value* own = priorityOf(b, place);
    Value* known = b.access(AtomicAdd, earliest_, {b.i32(0), b.i32(0)})->result();
    Op* mayBeEarliest = b.guard(b.apply(Ge, {own, known}));
    ir::Builder inside = b.inside(mayBeEarliest);
    inside.access(AtomicCas, earliest_, {b.i32(0), known, own});
    appendRecord(inside, site, place, values);
    inside.breakTo(mayBeEarliest);
  }

  std::vector<Value*> placeOf(ir::Builder& b, std::vector<Value*> indices) const {
    if (kernel_.mapping != ir::Mapping::Loops) return {b.globalId(2), b.globalId(1), b.globalId(0)};
    // The code around an inner loop comes before or after all of its iterations.
    if (std::ssize(indices) < kernel_.dimensions) indices.push_back(b.i32(isPastInnerLoop_ ? INT32_MAX : -1));
    return indices;
  }

  ir::Module& module_;
  const ir::Function& kernel_;
  ir::Memory*& earliest_;  // the priority of some thread that has faulted, or 0
  bool logsFaults_;
  bool isPastInnerLoop_ = false;
};

}  // namespace

void lowerPrints(ir::Module& module) {
  if (module.printSites.empty()) return;
  ir::Memory* earliest = nullptr;
  for (ir::Function& kernel : module.kernels) {
    Lowering(module, kernel, earliest).lower(kernel.body, {});
    listBuffers(kernel);
  }
  if (earliest == nullptr) return;
  std::vector<Op*>& ops = module.entry.body.ops;
  ir::Builder(module, module.entry.body, ops.front()->location).access(Clear, earliest, {});
  std::ranges::rotate(ops, ops.end() - 1);
}

PrintedOutput decodePrintLog(const ir::Module& module, std::span<const int64_t> log) {
  PrintedOutput output;
  output.overflowed = log[0] >= std::ssize(log);
  std::vector<std::span<const int64_t>> records;
  for (auto rest = log.subspan(1, std::min<size_t>(log[0], log.size() - 1));
       !rest.empty() && rest[0] >= 0 && rest[0] <= siteOfFaults(module);) {
    const size_t size = kHeader + valueCount(module, rest[0]);
    if (size > rest.size()) break;
    records.push_back(rest.first(size));
    rest = rest.subspan(size);
  }
  std::ranges::stable_sort(records, [](auto a, auto b) {
    return std::ranges::lexicographical_compare(a.subspan(1, kHeader - 1), b.subspan(1, kHeader - 1));
  });
  for (const auto record : records) {
    if (record[0] == siteOfFaults(module)) break;
    output.records.push_back({static_cast<int>(record[0]), {record.begin() + kHeader, record.end()}});
  }
  return output;
}

}  // namespace tornado::passes
