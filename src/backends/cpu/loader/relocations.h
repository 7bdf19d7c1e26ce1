// All that the loader knows about x86-64's instructions.
#pragma once

#include <elf.h>

#include <cstddef>
#include <span>

namespace tornado::cpu {

// Code reaches only 2 GB around itself. A stub lies near it, holds a symbol's whole address, and jumps there.
inline constexpr size_t kStubBytes = 16;

bool needsStub(const Elf64_Rela& relocation, bool isImport);
void writeStub(std::byte* stub, const void* symbol);

// `stub` is the symbol's, if needsStub(). Throws Error(Device).
void relocate(std::span<std::byte> section, const Elf64_Rela& relocation, const void* symbol, const std::byte* stub);

}  // namespace tornado::cpu
