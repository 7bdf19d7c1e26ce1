#include "llvm/interface.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "llvm/escape.h"

namespace tornado::llvm {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

template <auto dispose>
struct Dispose {
  void operator()(auto* object) const { dispose(object); }
};

template <typename Ref, auto dispose>
using Owned = std::unique_ptr<std::remove_pointer_t<Ref>, Dispose<dispose>>;

std::string take(char* message) {
  const Owned<char*, LLVMDisposeMessage> owned(message);
  return message != nullptr ? message : "";
}

// Each step gives whether it succeeded. `output` holds the message if one did not, and the result at the end.
class Compilation {
 public:
  Compilation(const TornadoLlvmJob& job, std::string& output) : job_(job), output_(output) {
    LLVMContextSetDiagnosticHandler(context_.get(), noteDiagnostic, this);
  }

  bool run() { return chooseMachine() && parse() && verify() && optimize() && emit(); }

 private:
  // Without a handler, LLVM prints an error and exits.
  static void noteDiagnostic(LLVMDiagnosticInfoRef diagnostic, void* self) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError) return;
    static_cast<Compilation*>(self)->output_ += take(LLVMGetDiagInfoDescription(diagnostic)) + "\n";
  }

  bool succeeded(LLVMBool failed, char*& message) {
    output_ += take(message);
    return !failed && output_.empty();
  }

  bool chooseMachine() {
    static const std::string hostName = take(LLVMGetHostCPUName());
    static const std::string hostFeatures = take(LLVMGetHostCPUFeatures());
    LLVMTargetRef target = nullptr;
    if (char* message = nullptr; !succeeded(LLVMGetTargetFromTriple(kTriple, &target, &message), message)) return false;
    const bool isNative = std::string_view(job_.processor) == "native";
    machine_.reset(LLVMCreateTargetMachine(target, kTriple, isNative ? hostName.c_str() : job_.processor,
                                           isNative ? hostFeatures.c_str() : "", LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                           LLVMCodeModelSmall));
    return true;
  }

  bool parse() {
    // The parser takes alignments from the layout. It shares the first line, so that messages keep their numbers.
    const Owned<LLVMTargetDataRef, LLVMDisposeTargetData> layout(LLVMCreateTargetDataLayout(machine_.get()));
    std::string text = "target datalayout = \"" + take(LLVMCopyStringRepOfTargetData(layout.get())) + "\" ";
    text.append(job_.text, job_.textBytes);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text.data(), text.size(), "kernels", true);
    LLVMModuleRef module = nullptr;
    char* message = nullptr;
    if (!succeeded(LLVMParseIRInContext(context_.get(), buffer, &module, &message), message)) return false;
    module_.reset(module);
    LLVMSetTarget(module, kTriple);
    LLVMContextSetDiscardValueNames(context_.get(), !job_.wantsAssembly);
    addUnwindTables();
    return true;
  }

  // With them a debugger finds a kernel's caller.
  void addUnwindTables() {
    constexpr std::string_view kName = "uwtable";
    constexpr uint64_t kAtEveryInstruction = 2;
    const unsigned kind = LLVMGetEnumAttributeKindForName(kName.data(), kName.size());
    LLVMAttributeRef tables = LLVMCreateEnumAttribute(context_.get(), kind, kAtEveryInstruction);
    for (LLVMValueRef each = LLVMGetFirstFunction(module_.get()); each != nullptr; each = LLVMGetNextFunction(each)) {
      if (!LLVMIsDeclaration(each)) LLVMAddAttributeAtIndex(each, LLVMAttributeFunctionIndex, tables);
    }
  }

  bool verify() {
    char* message = nullptr;
    return succeeded(LLVMVerifyModule(module_.get(), LLVMReturnStatusAction, &message), message);
  }

  bool optimize() {
    const Owned<LLVMPassBuilderOptionsRef, LLVMDisposePassBuilderOptions> options(LLVMCreatePassBuilderOptions());
    if (LLVMErrorRef error = LLVMRunPasses(module_.get(), job_.passes, machine_.get(), options.get())) {
      output_ += Owned<char*, LLVMDisposeErrorMessage>(LLVMGetErrorMessage(error)).get();
    }
    return output_.empty();
  }

  bool emit() {
    const LLVMCodeGenFileType form = job_.wantsAssembly ? LLVMAssemblyFile : LLVMObjectFile;
    LLVMMemoryBufferRef buffer = nullptr;
    char* message = nullptr;
    const LLVMBool failed = LLVMTargetMachineEmitToMemoryBuffer(machine_.get(), module_.get(), form, &message, &buffer);
    const Owned<LLVMMemoryBufferRef, LLVMDisposeMemoryBuffer> owned(buffer);
    if (!succeeded(failed, message)) return false;
    output_.assign(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    return true;
  }

  const TornadoLlvmJob& job_;
  std::string& output_;
  Owned<LLVMContextRef, LLVMContextDispose> context_{LLVMContextCreate()};
  Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine> machine_;
  Owned<LLVMModuleRef, LLVMDisposeModule> module_;
};

void start(const char* const* options, int count) {
  interceptFatalErrors();
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  std::vector<const char*> commandLine{"tornado"};
  commandLine.insert(commandLine.end(), options, options + count);
  LLVMParseCommandLineOptions(static_cast<int>(commandLine.size()), commandLine.data(), "");
}

}  // namespace
}  // namespace tornado::llvm

const char* tornadoLlvmIdentity() { return TORNADO_LLVM_IDENTITY; }

void tornadoLlvmStart(const char* const* options, int count) {
  static std::once_flag once;
  std::call_once(once, tornado::llvm::start, options, count);
}

bool tornadoLlvmCompile(const TornadoLlvmJob* job) {
  std::string output;
  bool succeeded = false;
  const char* lastWords =
      tornado::llvm::runOrEscape([&] { succeeded = tornado::llvm::Compilation(*job, output).run(); });
  const std::string_view result = lastWords != nullptr ? std::string_view(lastWords) : output;
  job->deliver(job->receiver, result.data(), result.size());
  return succeeded && lastWords == nullptr;
}
