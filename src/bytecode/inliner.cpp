#include "bytecode/inliner.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "bytecode/exceptions.h"
#include "bytecode/influence.h"
#include "bytecode/interpreter.h"
#include "bytecode/names.h"
#include "bytecode/operand_classes.h"
#include "bytecode/strings.h"

namespace tornado::bytecode {
namespace {

using ir::Opcode;
using ir::Value;

constexpr int kMaxUnrolledIterations = 257;
constexpr int kMaxPeeledIterations = 16;
constexpr size_t kMaxPeeledOps = 50'000;

// The block with which a path goes on, unless it has ended. Handing that back keeps the C++ stack as shallow as the
// method's nesting, however long the method is.
using Next = std::optional<int>;

// A path can end by an exception.
template <typename List>
class PopOnExit {
 public:
  explicit PopOnExit(List& list) : list_(list) {}
  ~PopOnExit() { list_.pop_back(); }
  PopOnExit(const PopOnExit&) = delete;
  PopOnExit& operator=(const PopOnExit&) = delete;

 private:
  List& list_;
};

class Inliner {
 public:
  Inliner(Context& context, Method& method, Label& exit)
      : context_(context),
        flow_(context.flow),
        graph_(method.graph()),
        exit_(exit),
        labels_(graph_.blocks.size()),
        loops_(graph_.blocks.size()),
        hasFastMath_(std::ranges::any_of(flow_.state.frames, [](const Frame& frame) {
          return frame.method != nullptr && frame.method->member.hasFastMath;
        })) {}

  void run() {
    context_.handlerEntries.emplace_back([this](int pc) {
      enter(graph_.blockAt(pc));
      flow_.jump(*labels_[graph_.blockAt(pc)]);
    });
    const PopOnExit forget(context_.handlerEntries);
    follow(0);
  }

 private:
  void follow(Next next) {
    while (next) next = tree(*next);
  }

  struct OpenLoop {
    Label* repeat = nullptr;
    size_t firstOwnMemory = SIZE_MAX;
    Site* site = nullptr;
    int earlierTensorCalls = 0;
  };

  Next tree(int number) {
    const Block& block = graph_.blocks[number];
    enter(number);
    if (!block.isLoopHeader) return body(number);
    return withFollowers(block.loopFollowers, [&] {
      loop(number);
      return Next();
    });
  }

  void forgetDeadLocals(size_t instruction) {
    constexpr size_t kLocalsPerStep = 64;
    std::vector<Slot>& locals = flow_.frame().locals;
    const LocalSet& live = graph_.liveBefore(instruction);
    flow_.effort.spend(locals.size() / kLocalsPerStep);
    for (size_t i = 0; i < locals.size(); i++) {
      if (!live[i]) locals[i] = {};
    }
  }

  void enter(int number) {
    const size_t first = graph_.blocks[number].first;
    forgetDeadLocals(first);
    context_.moveTo(graph_.instructions[first].pc);
  }

  Next withFollowers(std::span<const int> followers, const std::function<Next()>& inner) {
    if (followers.empty()) return inner();
    flow_.block([&](Label& label) {
      labels_[followers.back()] = &label;
      follow(withFollowers(followers.first(followers.size() - 1), inner));
    });
    return followers.back();
  }

  void loop(int header) {
    const Block& block = graph_.blocks[header];
    Site& site = context_.site();
    if (site.unrolls) {
      unroll(header);
      return;
    }
    if (site.peels.value_or(false)) peel(header, site);
    const ir::Location* earlierWithoutAnnotations = context_.loopWithoutAnnotations;
    const Marks marks = flow_.frame().method->marks();
    if (marks == Marks::Unknown) context_.loopWithoutAnnotations = context_.builder.location;
    const size_t earlierReads = context_.volatileReads.count();
    const size_t earlierSettled = settledBranches_;
    const size_t firstOwnMemory = context_.builder.module.memories.size();
    ir::Op* op = flow_.loop(block.storedInLoop, site, [&](Label& repeat) {
      loops_[header] = {&repeat, firstOwnMemory, block.isParallel ? nullptr : &site, context_.tensorCalls};
      std::optional<PopOnExit<decltype(context_.parallelLoops)>> close;
      if (block.isParallel) {
        context_.parallelLoops.emplace_back(flow_.state.frames.size() - 1, graph_.instructions[block.first].pc);
        close.emplace(context_.parallelLoops);
      }
      follow(body(header));
    });
    if (op != nullptr) {
      // A store at an index from the data is the one thing that the annotation is trusted with.
      op->get<attr::Loop>().isMarked = block.isParallel && (marks == Marks::Known || !storesAtLoadedIndex(*op));
      if (block.isParallel && !op->is(&attr::Loop::isMarked)) context_.loopWithoutAnnotations = op->location;
      context_.volatileReads.closeLoop(*op, earlierReads, settledBranches_ != earlierSettled);
      return;
    }
    if (block.isParallel) refuseGrowth();
    site.unrolls = true;
    context_.loopWithoutAnnotations = earlierWithoutAnnotations;
    unroll(header);
  }

  [[noreturn]] void refuseGrowth() {
    context_.refuse("This loop builds up objects or strings without a small constant bound, and a kernel has no heap",
                    "Keep the numbers in arrays of primitives");
  }

  // A loop that fills an array with new objects has no one state that fits all its iterations.
  void unroll(int header) {
    for (int iteration = 0; iteration < kMaxUnrolledIterations; iteration++) {
      flow_.block([&](Label& repeat) {
        loops_[header] = {&repeat};
        follow(body(header));
      });
    }
    enter(header);
    refuseGrowth();
  }

  // Fragments stay in registers only where the indices of their arrays are known, so a loop that calls matrix
  // operations is unrolled too. That is tried as soon as they are seen: to find one state for an array of fragments
  // would take very long.
  void considerPeeling(const OpenLoop& loop) const {
    if (loop.site == nullptr || loop.site->peels || context_.tensorCalls == loop.earlierTensorCalls) return;
    loop.site->peels = true;
    throw Restart();
  }

  // Ends the path, like unroll(), unless the loop turns out to be long, or to go over tiles.
  [[noreturn]] void peel(int header, Site& site) {
    const std::vector<ir::Op*>& ops = context_.builder.region->ops;
    const size_t mostOps = context_.builder.module.opCount() + kMaxPeeledOps;
    const auto waits = [](const ir::Op* op) {
      return ir::contains(*op, [](const ir::Op& part) { return part.code == Opcode::Barrier; });
    };
    for (int iteration = 0; iteration <= kMaxPeeledIterations; iteration++) {
      const size_t first = ops.size();
      flow_.block([&](Label& repeat) {
        loops_[header] = {.repeat = &repeat, .site = &site};
        follow(body(header));
      });
      if (context_.builder.module.opCount() > mostOps || std::any_of(ops.begin() + first, ops.end(), waits)) break;
    }
    stopPeeling(site);
  }

  [[noreturn]] static void stopPeeling(Site& site) {
    site.peels = false;
    throw Restart();
  }

  // Each iteration reuses the memory of the arrays that it makes, so none may be live at the next.
  void keepArraysApart(const OpenLoop& loop) {
    bool isLive = false;
    for (const Object* object : reachableObjects(flow_.state)) {
      if (object->memory == nullptr || object->memory->space != ir::Space::Private ||
          object->memory->id < loop.firstOwnMemory)
        continue;
      if (object->site == nullptr)
        context_.refuse("An atomic cannot outlive the loop iteration that makes it", "Make it before the loop");
      object->site->storage = Site::Storage::Elements;
      isLive = true;
    }
    if (!isLive) return;
    // The other paths go on, so that one attempt finds all such arrays.
    context_.mustRetry = true;
    flow_.deadEnd();
  }

  Next goTo(int from, int to) {
    if (to > from && !graph_.blocks[to].isFollower) return to;
    const ir::Location* location = context_.builder.location;
    enter(to);
    context_.builder.location = location;
    if (to <= from) {
      considerPeeling(loops_[to]);
      keepArraysApart(loops_[to]);
    }
    flow_.jump(to <= from ? *loops_[to].repeat : *labels_[to]);
    return std::nullopt;
  }

  // For the op that has just been made, unless it was folded away.
  void allowFastMath(Opcode code) {
    const Value* result = flow_.frame().stack.back().value;
    const bool rounds = result->type.isFloat() && (code == Opcode::Add || code == Opcode::Sub || code == Opcode::Mul);
    if (ir::Op* op = rounds ? result->producer(code) : nullptr) op->get<attr::Arithmetic>().isFast = true;
  }

  Next body(int number) {
    const Block& block = graph_.blocks[number];
    const Instruction& last = graph_.instructions[block.end - 1];
    // Its handlers may be among its followers, and any instruction may jump to those.
    if (!block.handlers.empty())
      return withFollowers(block.followers, [&] { return leave(number, last, executeBlock(number)); });
    Value* condition = executeBlock(number);
    return withFollowers(block.followers, [&] { return leave(number, last, condition); });
  }

  // Up to its last jump. Gives the condition of that, if it has one.
  Value* executeBlock(int number) {
    const Block& block = graph_.blocks[number];
    for (size_t i = block.first; i < block.end; i++) {
      const Instruction& instruction = graph_.instructions[i];
      context_.moveTo(instruction.pc);
      flow_.countInstruction();
      if (instruction.endsBlock()) break;
      if (instruction.action >= Action::InvokeVirtual && instruction.action <= Action::InvokeDynamic)
        forgetDeadLocals(i);
      execute(context_, instruction, i + 1 < block.end ? &instruction + 1 : nullptr);
      if (hasFastMath_ && instruction.action == Action::Arithmetic) allowFastMath(instruction.op);
    }
    const Instruction& last = graph_.instructions[block.end - 1];
    Value* condition = last.isConditional()
                           ? popCondition(context_, last, block.end - block.first > 1 ? &last - 1 : nullptr)
                           : nullptr;
    if (condition != nullptr && !condition->isConstant()) {
      if (Site* loop = loops_[number].site; loop != nullptr && loop->peels.value_or(false)) stopPeeling(*loop);
      flow_.forgetUnreachableObjects();
    }
    return condition;
  }

  Next leave(int number, const Instruction& last, Value* condition) {
    const std::vector<int>& successors = graph_.blocks[number].successors;
    if (last.action == Action::Throw) {
      throwException(context_);
      return std::nullopt;
    }
    if (last.action == Action::Return) {
      const std::vector<Slot> results = flow_.pop(last.operand);
      Method& method = *flow_.frame().method;
      if (!results.empty())
        requireValue(context_, results[0], method.owner, returnDescriptor(method.member.descriptor));
      flow_.state.frames.pop_back();
      for (const Slot result : results) flow_.push(result);
      flow_.jump(exit_);
      return std::nullopt;
    }
    if (last.action == Action::Switch) return chooseCase(number, last);
    if (successors.size() == 1) return goTo(number, successors[0]);

    // A lone jump, or else the arm that comes first in the source, is nested; the other goes on after it.
    const auto isJump = [&](int to) { return to <= number || graph_.blocks[to].isFollower; };
    // In a method of over 32 KB, javac gives each arm a wide goto of its own.
    const bool isWide = isLoneGoto(successors[0]) && isLoneGoto(successors[1]);
    const auto leadsToJump = [&](int to) { return isJump(to) || (isWide && isJump(graph_.blocks[to].successors[0])); };
    const int nested = successors[leadsToJump(successors[0]) && !leadsToJump(successors[1]) ? 0 : 1];
    const bool nestsLoopExit = graph_.blocks[number].isLoopHeader && isJump(successors[0]) && successors[0] > number;
    const int first = nestsLoopExit ? successors[0] : nested;
    if (first != graph_.blockAt(last.target)) condition = context_.builder.negate(condition);
    if (takes(condition, number, first)) return goTo(number, first);
    return goTo(number, successors[first == successors[0] ? 1 : 0]);
  }

  bool isLoneGoto(int number) const { return graph_.instructions[graph_.blocks[number].first].action == Action::Goto; }

  // Whether the path itself goes there. If only some threads do, theirs is a nested path, which this follows.
  bool takes(Value* condition, int from, int to) {
    if (condition->isConstant()) {
      settledBranches_++;
      return condition->is(1);
    }
    flow_.branch(condition, [&] { follow(goTo(from, to)); });
    return false;
  }

  Next chooseCase(int number, const Instruction& instruction) {
    ir::Builder& b = context_.builder;
    Value* key = flow_.pop().value;
    flow_.effort.spend(instruction.cases.size());
    std::map<int, std::vector<int32_t>> keysOf;
    for (const auto& [match, target] : instruction.cases) keysOf[graph_.blockAt(target)].push_back(match);
    const int otherwise = graph_.blockAt(instruction.target);
    for (const int to : graph_.blocks[number].successors | std::views::reverse) {
      if (to == otherwise) continue;
      Value* matches = b.boolean(false);
      for (const int32_t match : keysOf[to])
        matches = b.apply(Opcode::Or, {matches, b.apply(Opcode::Eq, {key, b.i32(match)})});
      if (takes(matches, number, to)) return goTo(number, to);
    }
    return goTo(number, otherwise);
  }

  Context& context_;
  Flow& flow_;
  const ControlGraph& graph_;
  Label& exit_;
  std::vector<Label*> labels_;
  std::vector<OpenLoop> loops_;
  size_t settledBranches_ = 0;  // whose conditions were constants
  const bool hasFastMath_;
};

void refuseDeepCalls(Context& context, Method& method) {
  const std::vector<Frame>& frames = context.flow.state.frames;
  if (frames.size() > kMaxInliningDepth) {
    context.refuse(fmt::format("Calls nest more than {} deep", kMaxInliningDepth),
                   "Have one method make the calls in turn, or use a loop");
  }
  if (std::ranges::count(frames, &method, &Frame::method) < kMaxReentries) return;
  const auto outermost = std::ranges::find(frames, &method, &Frame::method);
  context.builder.location = std::ranges::find(outermost + 1, frames.end(), &method, &Frame::method)->callSite;
  context.refuse(fmt::format("A kernel cannot use recursion, and {} calls itself", method.displayName()),
                 "Write it as a loop, with an array for a stack if it needs one");
}

Frame frameFor(Context& context, Method& method) {
  const MethodCode& code = method.code();
  const size_t count = parameterDescriptors(method.member.descriptor).size() + (method.member.isStatic() ? 0 : 1);
  const std::vector<Slot> arguments = context.flow.pop(count);
  Frame frame{&method, context.builder.location, 0, std::vector<Slot>(code.maxLocals)};
  int local = 0;
  for (const Slot argument : arguments) {
    if (!method.owner.isInLibrary()) context.name(argument, code.localName(local, 0));
    frame.locals.at(local) = argument;
    local += argument.isWide() ? 2 : 1;
  }
  for (const size_t fromLast : code.reduceParameters) {
    for (const Object* object : arguments.at(count - 1 - fromLast).alternatives()) {
      if (object->kind == Object::Kind::Array && object->memory->space == ir::Space::Argument)
        object->memory->reduction = true;
    }
  }
  return frame;
}

}  // namespace

void inlineMethod(Context& context, Method& method) {
  refuseDeepCalls(context, method);
  // Its graph has a bit for each local at each instruction, and its table of blocks is made at each call.
  const size_t bytes = method.code().bytes.size();
  const size_t locals = method.code().maxLocals;
  if (!method.hasGraph()) context.flow.effort.spend(bytes * (1 + locals / (8 * Effort::kBytesPerStep)));
  context.flow.effort.spend((locals * sizeof(Slot) + method.graph().blocks.size()) / Effort::kBytesPerStep);
  context.flow.block([&](Label& exit) {
    context.flow.state.frames.push_back(frameFor(context, method));
    Inliner(context, method, exit).run();
  });
}

}  // namespace tornado::bytecode
