// The IR: typed SSA with structured regions. A value is visible after its op, in that region and those nested in it.
// There are no pointers: each access names its memory, and different memories do not overlap.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/attributes.h"
#include "ir/opcode.h"
#include "ir/type.h"

namespace tornado::ir {

// A scalar's bits: an i32 is sign-extended, a bool is 0 or 1, and an f32 fills the low half.
using Bits = int64_t;
constexpr Bits bitsOf(float value) { return std::bit_cast<uint32_t>(value); }
constexpr Bits bitsOf(double value) { return std::bit_cast<int64_t>(value); }
constexpr float asFloat(Bits bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
constexpr double asDouble(Bits bits) { return std::bit_cast<double>(bits); }

// A source position, with the chain of inlined calls that led to it.
struct Location {
  std::string className;  // as Class.getName() gives it
  std::string method;
  std::string file;  // empty if unknown
  int line = 0;      // 0 if unknown
  const Location* caller = nullptr;
  bool inLibrary = false;  // in the JDK or our API, not in the user's code
};

// The innermost position in the user's own code, or else `location` itself.
const Location* userLocation(const Location* location);
// "a.B.method(B.java:12)"
std::string toString(const Location& location);
// One "\n\tat ..." line a call, innermost first, as in a Java stack trace.
std::string callChain(const Location* location);

struct Op;

struct Value {
  enum class Kind : uint8_t { Constant, Parameter, Result, Argument };

  uint32_t id = 0;  // dense within the module, and rising with creation
  Type type;
  Kind kind = Kind::Result;
  Op* op = nullptr;  // of a Result, or of a region's Argument
  Bits bits = 0;     // of a Constant; a vector has them in every lane
  std::string name;  // a hint: any text, and not unique

  bool isConstant() const { return kind == Kind::Constant; }
  bool is(Bits constant) const { return isConstant() && bits == constant; }
  // The op that computes this value, if it has that opcode.
  Op* producer(Opcode code) const;
};

enum class Space : uint8_t {
  Argument,   // a device buffer that the caller binds
  Temporary,  // a device buffer that the runtime allocates; its contents start undefined
  Shared,     // one for each group of threads
  Private,    // one for each thread or parallel iteration
};

// A matrix is one memory of rows, and a table with two ints for each row: its offset and its length.
enum class RowTable : uint8_t {
  None,      // any other memory
  Distinct,  // no two rows are the same array
  Shared,
};

struct Memory {
  uint32_t id = 0;  // its place in Module::memories
  std::string name;
  Type element;
  Space space = Space::Argument;
  int32_t length = 0;      // in elements; an Argument's is not known here
  bool reduction = false;  // annotated @Reduce
  RowTable rowTable = RowTable::None;
  const Memory* asLongAs = nullptr;  // of a Temporary, in place of a length: an Argument

  // Device buffers start at a multiple of 16 bytes.
  bool isGlobal() const { return space == Space::Argument || space == Space::Temporary; }
};

struct Region {
  std::vector<Value*> arguments;
  std::vector<Op*> ops;

  Op* terminator() const { return ops.back(); }
};

struct Op {
  Opcode code = Opcode::Unreachable;
  Attributes attributes;  // of the type that ops.def gives
  std::vector<Value*> operands;
  std::vector<Value*> results;
  std::vector<Region> regions;
  Memory* memory = nullptr;  // of an access
  Op* target = nullptr;      // of a break or continue
  const Location* location = nullptr;

  template <typename Own>
  Own& get() {
    return std::get<Own>(attributes);
  }
  template <typename Own>
  const Own& get() const {
    return std::get<Own>(attributes);
  }
  // Null for an op whose attributes are of another type.
  template <typename Own>
  Own* find() {
    return std::get_if<Own>(&attributes);
  }
  template <typename Own>
  const Own* find() const {
    return std::get_if<Own>(&attributes);
  }
  template <typename Own>
  bool is(bool Own::* flag) const {
    const Own* own = find<Own>();
    return own != nullptr && own->*flag;
  }
  // Changes the opcode. The attributes stay if they are of the new op's type.
  void become(Opcode other);
  // Whether the op's attributes rest on the conditions under which it is reached.
  bool hasGuardedFacts() const {
    return is(&attr::Arithmetic::neverOverflows) || is(&attr::Arithmetic::hasPositiveDivisor);
  }
  // For an op that will also run where those conditions do not hold.
  void forgetGuardedFacts();
  // For an integer add, sub, mul or neg that cannot overflow, or a div or rem whose divisor is above zero.
  void markSafe();

  Effect effect() const { return info(code).effect; }
  bool isPure() const { return effect() == Effect::Pure; }
  bool isTerminator() const { return effect() == Effect::Terminator; }
  Value* result() const { return results.front(); }
  Region& body() { return regions.front(); }
  const Region& body() const { return regions.front(); }
};

inline Op* Value::producer(Opcode code) const { return kind == Kind::Result && op->code == code ? op : nullptr; }

// How a kernel's threads are laid out, and so what a launch's extents mean.
enum class Mapping : uint8_t {
  // One nest of `dimensions` parallel ops, the innermost along x; with none, one thread. The extents are the loops'
  // counts. Code around a parallel op only computes, loads, checks or writes private memory, so threads may repeat it.
  Loops,
  UserGrid,     // groups of threads as the task's WorkerGrid says (one thread without); the extents are unused
  FixedGroups,  // extent x groups of `groupSize` threads
};

// What the optimiser did to a kernel, for reports. It is no part of the kernel's meaning, or of its text.
struct Provenance {
  std::set<std::string> optimizations;
  int nest = -1;  // if it was scheduled: which of the task's nests, counting from 0
};

struct Function {
  std::string name;  // any text
  std::vector<Value*> parameters;
  std::vector<Memory*> buffers;  // a kernel's global memories, in the order it is passed them
  Mapping mapping = Mapping::Loops;
  int dimensions = 0;
  // For FixedGroups: the threads of a group. Unless 0, for UserGrid: the most that a group has; for Loops: a number
  // that the extent along x is a multiple of, so that no thread is surplus.
  int groupSize = 0;
  // For Loops, unless 0: every iteration gets a thread of its own, in groups that are this wide if there are rows.
  // On the CPU device, unless 0: for UserGrid, the size of every group along x; for Loops, the most floats in a vector.
  int groupWidth = 0;
  int residentGroups = 0;  // for FixedGroups, unless 0: how many should fit a multiprocessor together
  // For Loops: no thread may run two iterations, as that would hide a race between them from a sanitizer.
  bool keepsIterationsApart = false;
  // Of a hand-written kernel: each of its parameters, as an index into `buffers` followed by `parameters`.
  std::vector<int> signature;
  // Of a routine. It has at most one buffer, of any space, for which each call names a memory of that space and
  // element.
  std::vector<Type> results;
  bool isRare = false;  // seldom called, so never inlined
  // Once vectorised: the most threads along x that run at once, and whether neighbours gather from different rows.
  int lanes = 1;
  bool gathersAcrossRows = false;
  Provenance provenance;
  Region body;
};

// Text with values from the device in it.
struct Message {
  struct Argument {
    char kind = 'I';   // a JVM descriptor letter, or 'T' for `text`, which takes no value
    std::string text;  // UTF-8
    bool operator==(const Argument&) const = default;
  };
  std::string format;  // for java.util.Formatter
  std::vector<Argument> arguments;
  bool operator==(const Message&) const = default;
};

// What a failed `check` means. The message takes the check's two values; a 'J' or 'D' takes both, low half first.
struct FaultSite {
  enum class Kind : uint8_t { Index, Divisor, Throw };  // the first two go when checks are turned off
  Kind kind = Kind::Throw;
  std::string exceptionClass;  // as Class.getName() gives it
  Message message;             // an empty format means no message
  const Location* location = nullptr;
};

struct PrintSite {
  bool toStandardError = false;
  Message message;
};

// One task. The front end fills `entry` with the whole method. Lowering moves the work into `kernels` and leaves in
// `entry` what the host runs: pure ops, control, `check`, `print`, `launch`, `independent`, `clear`, and `load` of
// single elements.
class Module {
 public:
  Module() = default;
  Module(Module&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's move allocates
  Module& operator=(Module&&) = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  Value* constant(Type type, Bits bits);  // one Value for equal constants
  Value* newValue(Type type, Value::Kind kind, Op* op = nullptr, std::string name = {});
  Value* addResult(Op& op, Type type, std::string name = {});
  Value* addArgument(Op& op, Type type, std::string name = {});                    // to the op's first region
  Op* newOp(Opcode code, std::vector<Value*> operands, const Location* location);  // with its regions, empty
  Memory* newMemory(std::string name, Type element, Space space, int32_t length = 0);
  const Location* newLocation(Location location);
  uint32_t valueCount() const { return static_cast<uint32_t>(values_.size()); }
  size_t opCount() const { return ops_.size(); }

  Function entry;
  std::deque<Function> kernels;
  // Kernels that never run: `independent` ops analyse them.
  std::deque<Function> tests;
  // What legalised kernels call. None calls itself, not even through others.
  std::deque<Function> routines;
  std::deque<Memory> memories;
  std::vector<FaultSite> faultSites;
  std::vector<PrintSite> printSites;
  Memory* printLog = nullptr;  // where kernels print: see passes/legalize/print_log.h
  // If not empty, the kernels are hand-written in this CUDA C++, under their own names. A body then only stands for
  // its kernel, with a load from each buffer that it reads and a store to each that it writes, at any index.
  std::string cudaSource;
  std::string openClSource;  // the same in OpenCL C

  bool isHandWritten() const { return !cudaSource.empty() || !openClSource.empty(); }

 private:
  std::deque<Value> values_;
  std::deque<Op> ops_;
  std::deque<Location> locations_;
  std::map<std::pair<int, Bits>, Value*> constants_;
};

// Calls `visit(Op&)` on every op in `region` and below, each before those nested in it.
template <typename Visit>
void walk(const Region& region, const Visit& visit) {
  for (Op* op : region.ops) {
    visit(*op);
    for (const Region& nested : op->regions) walk(nested, visit);
  }
}

// Whether `test(const Op&)` holds for `op` or for one nested in it.
template <typename Test>
bool contains(const Op& op, const Test& test) {
  if (test(op)) return true;
  for (const Region& region : op.regions) {
    for (const Op* nested : region.ops) {
      if (contains(*nested, test)) return true;
    }
  }
  return false;
}

}  // namespace tornado::ir
