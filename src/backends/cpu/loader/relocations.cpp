#include "backends/cpu/loader/relocations.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "backends/cpu/loader/elf_object.h"

namespace tornado::cpu {
namespace {

constexpr size_t kAddressInStub = 8;

bool readsAddressFromStub(uint32_t type) {
  return type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX;
}

template <typename T>
void store(std::span<std::byte> section, uint64_t offset, uint64_t value) {
  if (offset > section.size() || sizeof(T) > section.size() - offset) refuseObject("a relocation is out of bounds");
  if (!std::in_range<T>(static_cast<int64_t>(value))) refuseObject("a symbol is out of reach");
  const auto narrow = static_cast<T>(value);
  std::memcpy(&section[offset], &narrow, sizeof(narrow));
}

}  // namespace

bool needsStub(const Elf64_Rela& relocation, bool isImport) {
  const uint32_t type = ELF64_R_TYPE(relocation.r_info);
  return readsAddressFromStub(type) || (type == R_X86_64_PLT32 && isImport);
}

void writeStub(std::byte* stub, const void* symbol) {
  // jmp *2(%rip), and ud2
  constexpr std::array<uint8_t, kAddressInStub> kJump{0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b};
  std::memcpy(stub, kJump.data(), kJump.size());
  std::memcpy(stub + kAddressInStub, static_cast<const void*>(&symbol), sizeof(symbol));
}

void relocate(std::span<std::byte> section, const Elf64_Rela& relocation, const void* symbol, const std::byte* stub) {
  const uint32_t type = ELF64_R_TYPE(relocation.r_info);
  if (stub != nullptr) symbol = readsAddressFromStub(type) ? stub + kAddressInStub : stub;
  const uint64_t target = reinterpret_cast<uintptr_t>(symbol) + relocation.r_addend;
  const uint64_t distance = target - (reinterpret_cast<uintptr_t>(section.data()) + relocation.r_offset);
  if (type == R_X86_64_64) return store<int64_t>(section, relocation.r_offset, target);
  if (type == R_X86_64_PC64) return store<int64_t>(section, relocation.r_offset, distance);
  if (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || readsAddressFromStub(type)) {
    return store<int32_t>(section, relocation.r_offset, distance);
  }
  refuseObject(fmt::format("it has a relocation of type {}", type));
}

}  // namespace tornado::cpu
