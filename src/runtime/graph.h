// What a front end gives the runtime: graphs of tasks, and the arrays they work on. The runtime calls all of this
// only on the thread that called it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/ir.h"
#include "runtime/device.h"

namespace tornado::runtime {

struct TaskSite;

// Bytes of the host's memory.
struct HostRange {
  uint64_t object = 0;  // identifies something that can move; 0 is the process's address space
  size_t begin = 0;
  size_t end = 0;
};

// Host data that tasks work on. Its identity is its address: one array must be one Array throughout a plan.
class Array : public HostData {
 public:
  struct Part {
    size_t offset = 0;
    std::shared_ptr<Array> array;
  };

  // A matrix is other arrays end to end, its rows. It moves as one array until it is split, which the front end does
  // before it gives the plan one of the rows in another way. From then on it has parts, and each moves by itself.
  virtual bool isMatrix() const { return false; }
  virtual void split() {}
  virtual std::span<const Part> parts() const { return {}; }
  // To find different Arrays that share bytes.
  virtual std::vector<HostRange> ranges() const { return {}; }
  // Of the host's object. They stay on the host, but count as the array's memory, as TornadoVM's users expect.
  virtual size_t headerBytes() const { return 0; }
  // Throws FreedArray if the memory has been freed. Called before each use of it.
  virtual void checkAlive() {}
  // If the array itself lives on that device, its memory there, which tasks then use with no transfers.
  virtual Buffer* homeOn(const Device& /*device*/) { return nullptr; }
  // Of a variable that other threads may update meanwhile: a number that is the same for it in every plan.
  virtual std::optional<uint64_t> sharedCell() const { return std::nullopt; }
  // While no graph uses the array, the plan should not keep it from being collected.
  virtual void holdWeakly(bool /*weakly*/) {}
  // Whether the user can no longer get at it. Its contents must then be left alone.
  virtual bool isGone() { return false; }
};

struct Binding {
  enum class Kind : uint8_t {
    Argument,  // moves as the graph says
    Ambient,   // unless a graph names it, tasks see the host's contents and the host sees theirs
    Variable,  // the same, and the host sees what a task wrote before the next task's scalars are read
  };
  std::shared_ptr<Array> array;
  Kind kind = Kind::Argument;
  bool sliced = false;       // set by the runtime: the device has only a batch of it at a time
  bool overwritten = false;  // the task writes all of it and reads none, whether or not its IR shows that
};

// A task as IR, and its links to the host.
class TaskCode : public std::enable_shared_from_this<TaskCode> {
 public:
  virtual ~TaskCode() = default;

  // The front end's own object, if the runtime has wrapped it.
  virtual TaskCode& origin() { return *this; }
  // False once something that the IR was built on has changed.
  virtual bool isCurrent() { return true; }
  // The module's kernels, if they come compiled. Asked once, before the grid is chosen.
  virtual std::shared_ptr<Program> programOn(Device& /*device*/) { return nullptr; }
  // The grid that the task runs on, given the user's.
  virtual std::optional<Grid> chooseGrid(const std::optional<Grid>& wish) { return wish; }
  // Told the task's grid, if it has one, whenever that changes.
  virtual void setGrid(const std::optional<Grid>& /*grid*/) {}
  // Sets the entry function's parameters for one execution.
  virtual void readScalars(std::span<ir::Bits> scalars) = 0;
  // `values` has one for each argument of the message that takes one.
  virtual void print(const ir::PrintSite& site, std::span<const ir::Bits> values) = 0;

  ir::Module module;              // lowered by the runtime, unless it has kernels already
  std::vector<Binding> bindings;  // by Memory::id, with an array for each Argument memory
  int64_t translationNanos = 0;   // for the profiler
  std::string implementation;     // for the profiler: what runs a library task, such as "cuBLAS"
};

// A task that the caller can also run by itself, on the host's arrays.
class Fallback {
 public:
  struct Reach {
    Binding binding;
    size_t reducedElementBytes = 0;  // 0 unless it is a @Reduce array
  };

  virtual ~Fallback() = default;
  // Those that its arguments and captures lead to.
  virtual std::vector<Reach> arrays() { return {}; }
  // Where it then runs, for messages: "the JVM".
  virtual std::string_view place() const = 0;
  // Whether that gives the right answer.
  virtual bool isFaithful() = 0;
  virtual void run() = 0;
};

struct Task {
  std::string name;
  std::function<std::shared_ptr<TaskCode>()> translate;
  std::shared_ptr<Fallback> fallback;  // may be null
  // Takes the place of `translate` for a library task, whose code depends on where it runs.
  std::function<std::shared_ptr<TaskCode>(const TaskSite&)> translateFor = nullptr;
};

// When the host's contents replace the device's. Contents that no device has yet are always taken from the host.
// If a graph gives one array several, the later in this list wins.
enum class Upload : uint8_t {
  FirstExecution,  // of this graph, unless a device has newer contents
  Never,
  EveryExecution,
};

struct Transfer {
  std::shared_ptr<Array> array;
  std::optional<Upload> upload;
  bool download = false;  // after each execution, if a task has written it
  bool consumed = false;  // the graph takes it from an earlier one
  bool indirect = false;  // named as part of an object; naming the array itself overrides this upload
};

struct Graph {
  std::string name;
  std::vector<Task> tasks;
  // Asked again whenever a task is translated, as objects may have been given other arrays.
  std::function<std::vector<Transfer>()> transfers;
  bool concurrent = false;  // as tornado.concurrent.tasks, for this graph alone
};

}  // namespace tornado::runtime
