// Reads a relocatable ELF object. Whatever reaches outside the file throws Error(Device).
#pragma once

#include <elf.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tornado::cpu {

[[noreturn]] void refuseObject(std::string_view reason);

class ElfObject {
 public:
  // `file` must outlive the object.
  explicit ElfObject(std::string_view file);

  std::span<const Elf64_Shdr> sections() const { return sections_; }
  std::span<const Elf64_Sym> symbols() const { return symbols_; }
  std::string_view contentsOf(const Elf64_Shdr& section) const;
  std::string_view nameOf(const Elf64_Sym& symbol) const;
  // `section` is of type SHT_RELA.
  std::vector<Elf64_Rela> relocationsIn(const Elf64_Shdr& section) const;

  // A copy of the file that says where each section is in memory, for a debugger.
  std::string placedAt(std::span<std::byte* const> sectionAddresses) const;

 private:
  std::string_view slice(uint64_t offset, uint64_t bytes) const;

  std::string_view file_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Sym> symbols_;
  std::string_view names_;
};

}  // namespace tornado::cpu
