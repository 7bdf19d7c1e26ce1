#include "simulator/sanitizer/kernel_names.h"

#include <cxxabi.h>

#include "simulator/error.h"

namespace tornado::sim {
namespace {

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype([](char* made) { std::free(made); })> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  return plain ? plain.get() : symbol;
}

// Without the function or namespace that it is declared in, or the $ that keeps it from being a word of PTX.
std::string variableName(const std::string& symbol) {
  const std::string name = demangled(symbol);
  return name.substr(name.find_last_of(":$") + 1);
}

std::string coordinates(uint32_t number, Dim3 size) {
  return text("({},{},{})", number % size.x, number / size.x % size.y, number / size.x / size.y);
}

}  // namespace

KernelNames::KernelNames(const Launch& launch, const KernelNotes& notes, const Memory& memory) : launch_(launch) {
  for (size_t parameter = 0; parameter < launch.kernel->parameters.size(); ++parameter) {
    const uint64_t address = launch.addressIn(parameter);
    const Region* region = memory.find(address);
    if (region == nullptr) continue;
    const bool isNamed = parameter < notes.parameters.size() && !notes.parameters[parameter].name.empty();
    ArrayName name = isNamed ? notes.parameters[parameter] : ArrayName{text("parameter {}", parameter + 1)};
    name.start = address - region->base;
    arrays_.try_emplace(address, name);
    if (!isNamed) name.name += " of kernel " + kernel();
    BufferState::of(*region).name = std::move(name);
  }
}

std::string KernelNames::kernel() const { return demangled(launch_.kernel->name); }

std::string KernelNames::thread(uint32_t thread, uint32_t block) const {
  return text("thread {} of block {}", coordinates(thread, launch_.block), coordinates(block, launch_.grid));
}

std::string KernelNames::line(uint32_t position) const { return launch_.module->describe(position); }

SourceLine KernelNames::sourceOf(uint32_t position) const {
  const Position& place = launch_.module->positions[position];
  return place.source.line != 0 ? place.source : SourceLine{0, place.ptxLine};
}

std::string KernelNames::global(const Region& region, uint64_t offset, uint32_t elementBytes) const {
  for (const auto& [symbol, variable] : launch_.module->globals) {
    if (variable.address != region.base) continue;
    return variable.bytes == elementBytes ? variableName(symbol)
                                          : ArrayName{variableName(symbol), elementBytes}.describe(offset);
  }
  const auto after = arrays_.upper_bound(region.base + offset);
  const bool isGiven = after != arrays_.begin() && std::prev(after)->first >= region.base;
  return (isGiven ? std::prev(after)->second : BufferState::of(region).name).describe(offset);
}

std::string KernelNames::shared(std::span<const Extent> layout, uint64_t offset, uint32_t elementBytes) const {
  size_t variable = 0;
  while (offset - layout[variable].offset >= layout[variable].bytes) ++variable;
  std::string name = variableName(launch_.module->shared[variable].name);
  if (layout[variable].bytes == elementBytes) return name;
  return ArrayName{name, variable == kDynamicShared ? 0 : elementBytes, layout[variable].offset}.describe(offset);
}

}  // namespace tornado::sim
