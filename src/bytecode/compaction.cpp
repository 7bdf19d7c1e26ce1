#include "bytecode/compaction.h"

#include <algorithm>

namespace tornado::bytecode {
namespace {

constexpr size_t kMaxHomes = 256;

class Compactor {
 public:
  explicit Compactor(Flow& flow) : flow_(flow) {}

  void run() {
    std::vector<Frame> frames = flow_.state.frames;
    for (Frame& frame : frames) {
      for (Slot& slot : frame.locals) slot = rehome(slot);
      for (Slot& slot : frame.stack) slot = rehome(slot);
    }
    for (size_t done = 0; done < homes_.size();) {
      if (homes_.size() > kMaxHomes) return;
      for (Slot& slot : flow_.contents(*homes_[done++].object)) slot = rehome(slot);
    }
    flow_.state.frames = std::move(frames);
  }

 private:
  // Stands for what `source` holds, when that is one of `originals`.
  struct Home {
    Object* object;
    Slot source;
    std::vector<Object*> originals;
  };

  ir::Value* holds(Slot reference, const Object* object) {
    return flow_.isOneOf(reference, [&](const Object& other) { return &other == object; });
  }

  ir::Value* belongsIn(Slot reference, const Home& home) {
    ir::Builder& b = flow_.builder;
    ir::Value* same = b.boolean(false);
    for (const Object* original : home.originals) {
      same = b.apply(ir::Opcode::Or,
                     {same, b.apply(ir::Opcode::And, {holds(reference, original), holds(home.source, original)})});
    }
    return same;
  }

  void addHomes(Slot reference) {
    const size_t first = homes_.size();
    for (Object* object : reference.alternatives()) {
      if (!object->hasContents()) continue;
      const std::vector<Slot> contents = flow_.contents(*object);
      const auto home = std::find_if(homes_.begin() + first, homes_.end(), [&](const Home& other) {
        return other.object->hasShapeOf(*object) && flow_.contents(*other.object).size() == contents.size();
      });
      if (home == homes_.end()) {
        homes_.push_back({flow_.create(*object, contents), reference, {object}});
        continue;
      }
      home->originals.push_back(object);
      std::vector<Slot>& own = flow_.contents(*home->object);
      for (size_t i = 0; i < own.size(); i++) own[i] = flow_.select(holds(reference, object), contents[i], own[i]);
    }
  }

  Slot rehome(Slot reference) {
    if (std::ranges::none_of(reference.alternatives(), &Object::hasContents)) return reference;
    if (std::ranges::count(homes_, reference, &Home::source) == 0) addHomes(reference);
    Slot moved;
    const auto offer = [&](ir::Value* condition, Object* object) {
      if (!condition->is(0)) moved = moved.object == nullptr ? Slot(object) : flow_.select(condition, object, moved);
    };
    for (Object* object : reference.alternatives()) {
      if (!object->hasContents()) offer(holds(reference, object), object);
    }
    // The last offer wins, and that has to be the earliest home.
    for (auto home = homes_.rbegin(); home != homes_.rend(); ++home) offer(belongsIn(reference, *home), home->object);
    return moved;
  }

  Flow& flow_;
  std::deque<Home> homes_;
};

}  // namespace

void compactObjects(Flow& flow) { Compactor(flow).run(); }

}  // namespace tornado::bytecode
