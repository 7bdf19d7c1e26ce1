// The instructions that kernels may use. It is read from the processor itself, so a warm start needs no LLVM.
#pragma once

#include <string>
#include <string_view>

namespace tornado::cpu {

struct Processor {
  // This machine's, or the level that tornado.cpu.arch names.
  // Throws Error(InvalidArgument) if there is no such level, or if this machine cannot run it.
  static Processor current();
  static Processor named(std::string_view architecture);

  std::string architecture;  // x86-64, x86-64-v2, x86-64-v3, x86-64-v4 or native
  int vectorBytes = 16;      // the widest that pays: 16, 32 with AVX2 and F16C, or 64 with AVX-512 F, BW, DQ and VL
  bool hasFma = false;
  std::string identity;  // differs between any two processors for which LLVM may make different code
};

}  // namespace tornado::cpu
