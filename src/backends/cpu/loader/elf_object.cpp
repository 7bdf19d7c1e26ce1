#include "backends/cpu/loader/elf_object.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "support/error.h"

namespace tornado::cpu {
namespace {

// A copy, since the file need not be aligned.
template <typename T>
std::vector<T> tableIn(std::string_view bytes) {
  std::vector<T> table(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(table.data()), table.size() * sizeof(T));
  return table;
}

}  // namespace

void refuseObject(std::string_view reason) {
  fail(ErrorKind::Device, "The CPU device cannot load a compiled kernel: {}.", reason);
}

ElfObject::ElfObject(std::string_view file) : file_(file) {
  header_ = tableIn<Elf64_Ehdr>(slice(0, sizeof(header_))).front();
  if (!file.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_type != ET_REL ||
      header_.e_machine != EM_X86_64 || header_.e_shentsize != sizeof(Elf64_Shdr)) {
    refuseObject("it is not a relocatable object for x86-64");
  }
  sections_ = tableIn<Elf64_Shdr>(slice(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr)));
  const auto symbols = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (symbols == sections_.end() || symbols->sh_link >= sections_.size()) refuseObject("it has no symbols");
  symbols_ = tableIn<Elf64_Sym>(contentsOf(*symbols));
  names_ = contentsOf(sections_[symbols->sh_link]);
}

std::string_view ElfObject::slice(uint64_t offset, uint64_t bytes) const {
  if (offset > file_.size() || bytes > file_.size() - offset) refuseObject("it is cut short");
  return file_.substr(offset, bytes);
}

std::string_view ElfObject::contentsOf(const Elf64_Shdr& section) const {
  return section.sh_type == SHT_NOBITS ? std::string_view() : slice(section.sh_offset, section.sh_size);
}

std::string_view ElfObject::nameOf(const Elf64_Sym& symbol) const {
  const size_t end = names_.find('\0', symbol.st_name);
  if (end == std::string_view::npos) refuseObject("a symbol has no name");
  return names_.substr(symbol.st_name, end - symbol.st_name);
}

std::vector<Elf64_Rela> ElfObject::relocationsIn(const Elf64_Shdr& section) const {
  return tableIn<Elf64_Rela>(contentsOf(section));
}

std::string ElfObject::placedAt(std::span<std::byte* const> sectionAddresses) const {
  std::string copy(file_);
  for (size_t i = 0; i < sections_.size(); ++i) {
    const auto address = reinterpret_cast<Elf64_Addr>(sectionAddresses[i]);
    std::memcpy(&copy[header_.e_shoff + i * sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_addr)], &address,
                sizeof(address));
  }
  return copy;
}

}  // namespace tornado::cpu
