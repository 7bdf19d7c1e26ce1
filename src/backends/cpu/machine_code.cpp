// The code, its constants and its stubs go first, on pages that end up executable. Variables follow, on their own.
#include "backends/cpu/machine_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/cpu/loader/debugger.h"
#include "backends/cpu/loader/elf_object.h"
#include "backends/cpu/loader/imports.h"
#include "backends/cpu/loader/pages.h"
#include "backends/cpu/loader/perf_map.h"
#include "backends/cpu/loader/relocations.h"

namespace tornado::cpu {
namespace {

bool isLoaded(const Elf64_Shdr& section) { return (section.sh_flags & SHF_ALLOC) != 0; }
bool isWritable(const Elf64_Shdr& section) { return (section.sh_flags & SHF_WRITE) != 0; }
bool isImport(const Elf64_Sym& symbol) { return symbol.st_shndx == SHN_UNDEF; }

struct Relocation {
  size_t section;
  size_t symbol;
  Elf64_Rela entry;
  bool usesStub;
};

std::vector<Relocation> relocationsOf(const ElfObject& object) {
  std::vector<Relocation> relocations;
  for (const Elf64_Shdr& table : object.sections()) {
    if (table.sh_type != SHT_RELA) continue;
    if (table.sh_info >= object.sections().size()) refuseObject("a relocation is in no section");
    if (!isLoaded(object.sections()[table.sh_info])) continue;
    for (const Elf64_Rela& entry : object.relocationsIn(table)) {
      const size_t symbol = ELF64_R_SYM(entry.r_info);
      if (symbol >= object.symbols().size()) refuseObject("a relocation has no symbol");
      relocations.push_back({table.sh_info, symbol, entry, needsStub(entry, isImport(object.symbols()[symbol]))});
    }
  }
  return relocations;
}

// Offsets from the start of the pages.
struct Layout {
  Layout(const ElfObject& object, std::span<const Relocation> relocations) : sections(object.sections().size()) {
    placeSections(object, false);
    for (const Relocation& each : relocations) {
      if (each.usesStub && !stubs.contains(each.symbol)) stubs[each.symbol] = place(kStubBytes, kStubBytes);
    }
    executableBytes = place(0, Pages::pageBytes());
    placeSections(object, true);
  }

  void placeSections(const ElfObject& object, bool writable) {
    for (size_t i = 0; i < sections.size(); ++i) {
      const Elf64_Shdr& section = object.sections()[i];
      if (!isLoaded(section) || isWritable(section) != writable) continue;
      sections[i] = place(section.sh_size, std::max<size_t>(section.sh_addralign, 1));
    }
  }

  size_t place(size_t size, size_t alignment) {
    constexpr size_t kMostBytes = size_t{1} << 30;
    if (!std::has_single_bit(alignment) || alignment > Pages::pageBytes()) refuseObject("a section is misaligned");
    const size_t offset = (bytes + alignment - 1) & ~(alignment - 1);
    if (size > kMostBytes - offset) refuseObject("it is too large");
    bytes = offset + size;
    return offset;
  }

  std::vector<std::optional<size_t>> sections;
  std::map<size_t, size_t> stubs;  // by symbol
  size_t executableBytes = 0;
  size_t bytes = 0;
};

}  // namespace

struct MachineCode::Image {
  Image(const ElfObject& object, std::span<const Relocation> relocations, const Layout& layout) : pages(layout.bytes) {
    copySections(object, layout);
    for (const Relocation& each : relocations) {
      const Elf64_Sym& symbol = object.symbols()[each.symbol];
      const void* target = isImport(symbol) ? findImport(object.nameOf(symbol)) : extentOf(symbol).data();
      if (target == nullptr)
        refuseObject(fmt::format("it needs '{}', which kernels cannot use", object.nameOf(symbol)));
      std::byte* stub = each.usesStub ? &pages.memory()[layout.stubs.at(each.symbol)] : nullptr;
      if (stub != nullptr) writeStub(stub, target);
      relocate(sections[each.section], each.entry, target, stub);
    }
    pages.makeExecutable(layout.executableBytes);
    publishSymbols(object);
  }

  void copySections(const ElfObject& object, const Layout& layout) {
    for (size_t i = 0; i < layout.sections.size(); ++i) {
      std::span<std::byte>& memory = sections.emplace_back();
      if (!layout.sections[i]) continue;
      memory = pages.memory().subspan(*layout.sections[i], object.sections()[i].sh_size);
      std::ranges::copy(std::as_bytes(std::span(object.contentsOf(object.sections()[i]))), memory.begin());
    }
  }

  // Null for a symbol that is in no loaded section.
  std::span<std::byte> extentOf(const Elf64_Sym& symbol) const {
    if (symbol.st_shndx >= sections.size() || sections[symbol.st_shndx].data() == nullptr) return {};
    const std::span<std::byte> section = sections[symbol.st_shndx];
    if (symbol.st_value > section.size() || symbol.st_size > section.size() - symbol.st_value) {
      refuseObject("a symbol is out of bounds");
    }
    return section.subspan(symbol.st_value, symbol.st_size);
  }

  void publishSymbols(const ElfObject& object) {
    const bool tellsPerf = wantsPerfMap();
    if (tellsPerf) pages.retireAddresses();  // the map cannot say when a name ends
    for (const Elf64_Sym& symbol : object.symbols()) {
      const std::span<std::byte> extent = extentOf(symbol);
      if (extent.data() == nullptr) continue;
      if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL) exports.emplace(object.nameOf(symbol), extent.data());
      if (tellsPerf && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) addToPerfMap(object.nameOf(symbol), extent);
    }
    std::vector<std::byte*> addresses(sections.size());
    std::ranges::transform(sections, addresses.begin(), &std::span<std::byte>::data);
    debuggerEntry.emplace(object.placedAt(addresses));
  }

  Pages pages;
  std::vector<std::span<std::byte>> sections;
  std::map<std::string, void*, std::less<>> exports;
  std::optional<DebuggerEntry> debuggerEntry;
};

MachineCode::MachineCode(std::string_view object) {
  const ElfObject parsed(object);
  const std::vector<Relocation> relocations = relocationsOf(parsed);
  image_ = std::make_unique<Image>(parsed, relocations, Layout(parsed, relocations));
}

MachineCode::~MachineCode() = default;

void* MachineCode::address(std::string_view symbol) const {
  const auto found = image_->exports.find(symbol);
  return found != image_->exports.end() ? found->second : nullptr;
}

}  // namespace tornado::cpu
