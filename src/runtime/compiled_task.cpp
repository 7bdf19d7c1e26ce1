#include "runtime/compiled_task.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "ir/fault_flag.h"
#include "passes/legalize/print_log.h"
#include "runtime/grid.h"
#include "runtime/kernel_fault.h"
#include "runtime/tuning/autotune.h"
#include "support/log.h"

namespace tornado::runtime {
namespace {

bool takes(const ir::Function& kernel, const ir::Memory* memory) {
  return std::ranges::find(kernel.buffers, memory) != kernel.buffers.end();
}

// From an element's bytes, in the low end of `raw`.
ir::Bits widen(ir::Type element, ir::Bits raw) {
  switch (element.scalar) {
    case ir::Scalar::I8: return static_cast<int8_t>(raw);
    case ir::Scalar::I16: return static_cast<int16_t>(raw);
    case ir::Scalar::I32: return static_cast<int32_t>(raw);
    default: return raw;
  }
}

// Follows a host program, with no effects, until it comes to something that could fault.
class FaultSearch final : public HostProgram::Effects {
 public:
  struct Found : std::exception {};

  explicit FaultSearch(const std::vector<bool>& canFault) : canFault_(canFault) {}

  void launch(int kernel, std::span<const ir::Bits, 3> /*extent*/, std::span<const ir::Bits> /*scalars*/) override {
    if (canFault_[kernel]) throw Found();
  }
  void clear(const ir::Memory& /*memory*/) override {}
  // What follows depends on contents that are not there yet.
  ir::Bits load(const ir::Memory& /*memory*/, int32_t /*index*/) override { throw Found(); }
  void print(int /*site*/, std::span<const ir::Bits> /*values*/) override {}
  void fault(int /*site*/, int32_t /*first*/, int32_t /*second*/) override { throw Found(); }

 private:
  const std::vector<bool>& canFault_;
};

}  // namespace

CompiledTask::CompiledTask(std::string name, std::shared_ptr<TaskCode> code, const std::optional<Grid>& grid,
                           DeviceQueue& queue, MemoryBudget& budget, const Options& options, const Words& compilerFlags,
                           OnceWarnings* warnings, const Decider& decider)
    : name_(std::move(name)),
      code_(std::move(code)),
      queue_(queue),
      budget_(budget),
      options_(options),
      warnings_(warnings != nullptr ? *warnings : ownWarnings_),
      grid_(*code_, name_, queue.device().info(), grid),
      compilation_(compile(code_->module, name_, queue.device(), options, compilerFlags, grid_.expectation(),
                           &warnings_, decider)),
      buffers_(code_->module.memories.size()) {
  const ir::Module& module = code_->module;
  for (const ir::Memory& memory : module.memories) {
    if (memory.space != ir::Space::Argument) continue;
    const passes::Access& access = compilation_.access.at(memory.id);
    const bool passed = std::ranges::any_of(module.kernels, [&](const auto& kernel) { return takes(kernel, &memory); });
    if (!access.read && !access.written && !passed) continue;
    if (memory.id >= code_->bindings.size() || !code_->bindings[memory.id].array) {
      fail(ErrorKind::InvalidArgument, "There is no array for '{}'", memory.name);
    }
    arguments_.push_back(
        {&memory, &code_->bindings[memory.id], access.written, code_->bindings[memory.id].array->ranges()});
  }
  for (const ir::Function& kernel : module.kernels) canFault_.push_back(ir::canFault(kernel));
  ir::walk(module.entry.body, [&](const ir::Op& op) {
    if (op.code == ir::Opcode::Length) measured_.push_back(op.memory);
  });
  kernels().times.translation = code_->translationNanos;
  if (const auto program = code_->programOn(queue.device())) kernels().provide(program);
  setGrid(grid);
}

void CompiledTask::setGrid(const std::optional<Grid>& grid) {
  grid_.set(code_->chooseGrid(grid));
  compilation_.host->setGrid(grid_.facts());
  code_->setGrid(grid_.wish());
}

void CompiledTask::readScalars() { grid_.readScalars(compilation_.host->parameters()); }

bool CompiledTask::needsContents(const Argument& argument) const {
  if (argument.binding->overwritten) return false;
  const ir::Value* bound = compilation_.access[argument.memory->id].overwrittenUpTo;
  if (bound == nullptr) return true;
  const ir::Bits count = passes::valueOn(*bound, code_->module.entry, compilation_.host->parameters());
  return std::cmp_less(count, argument.binding->array->bytes() / argument.memory->element.bytes());
}

bool CompiledTask::mayFault() {
  FaultSearch search(canFault_);
  try {
    compilation_.host->run(search);
    return false;
  } catch (const FaultSearch::Found&) {
    return true;
  }
}

void CompiledTask::run() {
  if (options_.autoTune && !std::exchange(hasTriedTuning_, true)) hasFasterSchedule_ = autoTune(*this, warnings_);
  const DeviceQueue::TaskScope scope(queue_, name_, *code_, std::exchange(kernels().times, {}));
  grid_.announce(warnings_);
  for (const ir::Memory* memory : measured_) {
    const size_t elements = bufferOf(*memory).bytes() / memory->element.bytes();
    compilation_.host->setLength(*memory, static_cast<int32_t>(std::min<size_t>(elements, INT32_MAX)));
  }
  compilation_.host->run(*this);
}

void CompiledTask::releaseTemporaries() {
  temporaries_.clear();
  std::ranges::fill(buffers_, nullptr);
}

Buffer& CompiledTask::bufferOf(const ir::Memory& memory) {
  Buffer*& buffer = buffers_[memory.id];
  const ir::Memory* model = memory.asLongAs;
  const size_t length = model != nullptr ? bufferOf(*model).bytes() / model->element.bytes() : memory.length;
  const size_t bytes = length * memory.element.bytes();
  if (buffer == nullptr || (model != nullptr && buffer->bytes() < bytes)) {
    temporaries_.push_back({budget_.charge(queue_.device(), bytes), queue_.allocate(bytes)});
    buffer = temporaries_.back().buffer.get();
  }
  return *buffer;
}

void CompiledTask::launch(int kernel, std::span<const ir::Bits, 3> extent, std::span<const ir::Bits> scalars) {
  const ir::Module& module = code_->module;
  const ir::Function& function = module.kernels[kernel];
  if (beforeLaunch) beforeLaunch(function);
  Launch launch{.scalars = scalars, .canFault = canFault_[kernel]};
  // A loop of no iterations may have others around it, or a count that is only a guess: the kernel knows.
  std::ranges::transform(extent, launch.extent.begin(), [](ir::Bits count) { return std::max<int64_t>(count, 1); });

  const Grid* surplusOf = nullptr;
  switch (function.mapping) {
    case ir::Mapping::Loops:
      // A grid is only a hint, and a kernel that has a width has a better one.
      if (function.groupWidth == 0 && grid_.wish() && !isEmpty(*grid_.wish())) launch.grid = &*grid_.wish();
      break;
    case ir::Mapping::UserGrid:
      if (isEmpty(grid_.complete())) return;
      launch.grid = &grid_.complete();
      if (grid_.runsSurplusThreads()) surplusOf = launch.grid;
      break;
    case ir::Mapping::FixedGroups:
      if (extent[0] <= 0) return;
      break;
  }

  const KernelSet::Entry& compiled = compilation_.kernels->at(kernel);
  launch.program = compiled.program.get();
  launch.kernel = compiled.index;
  launchBuffers_.clear();
  for (const ir::Memory* memory : function.buffers) {
    const bool isFlag = ir::isFaultFlag(memory);
    const bool isOnlyRead =
        isFlag ? !launch.canFault : memory->space == ir::Space::Argument && !compilation_.access[memory->id].written;
    if (isOnlyRead && launchBuffers_.size() < 64) launch.readOnly |= uint64_t{1} << launchBuffers_.size();
    launchBuffers_.push_back(isFlag ? &queue_.faultFlag() : &bufferOf(*memory));
    launch.heedsFaults |= isFlag;
  }
  launch.buffers = launchBuffers_;

  const bool prints = takes(function, module.printLog);
  if (prints) {
    queue_.finish();  // nothing is printed after an earlier fault
    queue_.clear(bufferOf(*module.printLog), 0, sizeof(int64_t));
  }
  const LaunchShape shape = queue_.launch(launch, *code_, surplusOf);
  if (options_.threadInfo) printThreadInfo(function, launch, shape);
  if (prints) printKernelOutput();
}

void CompiledTask::printKernelOutput() {
  // What was printed before a fault is often what explains it.
  std::exception_ptr fault;
  try {
    queue_.finish();
  } catch (const KernelFault&) {
    fault = std::current_exception();
  }

  const ir::Module& module = code_->module;
  Buffer& buffer = bufferOf(*module.printLog);
  std::vector<int64_t> log(1);
  queue_.read(buffer, 0, std::as_writable_bytes(std::span(log)));
  log.resize(1 + std::clamp<int64_t>(log[0], 0, module.printLog->length - 1));
  queue_.read(buffer, sizeof(int64_t), std::as_writable_bytes(std::span(log).subspan(1)));

  const passes::PrintedOutput output = passes::decodePrintLog(module, log);
  for (const passes::PrintRecord& record : output.records) code_->print(module.printSites[record.site], record.values);
  if (output.overflowed) {
    warn("The task {} printed more than its log of {} KB holds, so some output is missing.", name_,
         buffer.bytes() >> 10);
  }
  if (fault) std::rethrow_exception(fault);
}

void CompiledTask::printThreadInfo(const ir::Function& kernel, const Launch& launch, const LaunchShape& shape) const {
  Extent threads;
  std::ranges::transform(shape.groups, shape.groupSize, threads.begin(), std::multiplies());
  const bool isLoops = kernel.mapping == ir::Mapping::Loops;
  writeLog(Stream::Output,
           fmt::format("Task info: {}\n"
                       "\tKernel            : {}\n"
                       "\tDevice            : {}:{} {}\n"
                       "{}"
                       "\tGlobal work size  : [{}]\n"
                       "\tLocal  work size  : [{}]\n"
                       "\tNumber of groups  : [{}]\n\n",
                       name_, kernel.name, queue_.id().backend, queue_.id().device, queue_.device().info().name,
                       isLoops ? fmt::format("\tIterations        : [{}]\n", fmt::join(launch.extent, ", ")) : "",
                       fmt::join(threads, ", "), fmt::join(shape.groupSize, ", "), fmt::join(shape.groups, ", ")));
}

void CompiledTask::clear(const ir::Memory& memory) {
  Buffer& buffer = bufferOf(memory);
  // An array that is mapped onto another has the start of a larger buffer.
  const bool isArgument = memory.space == ir::Space::Argument;
  if (isArgument) queue_.checkForFault();
  queue_.clear(buffer, 0, isArgument ? code_->bindings[memory.id].array->bytes() : buffer.bytes());
}

ir::Bits CompiledTask::load(const ir::Memory& memory, int32_t index) {
  Buffer& buffer = bufferOf(memory);
  const size_t size = memory.element.bytes();
  // With checks off nothing has tested the index, but the host stays within the buffer even so.
  if (index < 0 || (static_cast<size_t>(index) + 1) * size > buffer.bytes()) return 0;
  ir::Bits raw = 0;
  queue_.read(buffer, index * size, std::as_writable_bytes(std::span(&raw, 1)).first(size));
  return widen(memory.element, raw);
}

void CompiledTask::print(int site, std::span<const ir::Bits> values) {
  queue_.finish();
  code_->print(code_->module.printSites[site], values);
}

void CompiledTask::fault(int site, int32_t first, int32_t second) {
  queue_.finish();  // a kernel's fault came first
  throw KernelFault(*code_, site, first, second);
}

}  // namespace tornado::runtime
