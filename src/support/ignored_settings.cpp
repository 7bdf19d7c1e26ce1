#include "support/ignored_settings.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "support/error.h"
#include "support/log.h"

namespace tornado {
namespace {

constexpr std::string_view kOptions[] = {
#define OPTION(type, field, name, initial) "tornado." name,
#include "support/options.def"
#undef OPTION
    // Only Java reads these.
    "tornado.library.dir",
    "tornado.panama.objectHeader",
};

struct Reason {
  std::string_view prefix;
  std::string_view text;
};

constexpr std::string_view kNoBytecodes = "plans are not compiled to bytecodes; the profiler shows what they do";
constexpr std::string_view kExactMath = "math is not approximated; see tornado.fast.math";
constexpr std::string_view kUnrolling = "the compiler decides what to unroll";
constexpr std::string_view kNoBackend = "there is no such backend";
constexpr Reason kReasons[] = {
    {"tornado.load.", "the runtime is in the API's jar"},
    {"tornado.print.bytecodes", kNoBytecodes},
    {"tornado.dump.bytecodes", kNoBytecodes},
    {"tornado.tvm.", kNoBytecodes},
    {"tornado.enable.nativeFunctions", kExactMath},
    {"tornado.enable.mathOptimizations", kExactMath},
    {"tornado.enable.fastMathOptimizations", kExactMath},
    {"tornado.experimental.partial.unroll", kUnrolling},
    {"tornado.unroll.", kUnrolling},
    {"tornado.check.parameters", "an argument need not be named in a transfer"},
    {"tornado.loop.interchange", "a loop's iterations are the same in any order"},
    {"tornado.virtual.device", "use tornado.simulate to run without a GPU"},
    {"tornado.cpu.compiler", "the CPU device compiles with its own LLVM; tornado.cpu.arch chooses the instructions"},
    {"tornado.spirv.", kNoBackend},
    {"tornado.metal.", kNoBackend},
    {"tornado.fpga.", kNoBackend},
};

bool isIgnored(const std::string& name) {
  // The last could choose the device of a graph named "tornado".
  return name.starts_with("tornado.") && !(name.ends_with(".device") && name != "tornado.virtual.device") &&
         std::ranges::count(kOptions, toLowerCase(name), toLowerCase) == 0;
}

bool isDebugging(const Settings& settings) {
  try {
    return Options::from(settings).debug;
  } catch (const Error&) {
    return false;  // whoever needs the options reports the bad one
  }
}

bool isNew(const std::string& name) {
  static std::mutex mutex;
  static auto* noted = new std::set<std::string>;  // outlives threads that still run at exit
  const std::scoped_lock lock(mutex);
  return noted->insert(name).second;
}

}  // namespace

void noteIgnoredSettings(const Settings& settings) {
  if (!isDebugging(settings)) return;
  for (const auto& [name, value] : settings) {
    if (!isIgnored(name) || !isNew(name)) continue;
    const auto* reason =
        std::ranges::find_if(kReasons, [&](const Reason& each) { return name.starts_with(each.prefix); });
    note("{} has no meaning here, and is ignored: {}.", name,
         reason != std::end(kReasons) ? reason->text : "no option has that name");
  }
}

}  // namespace tornado
