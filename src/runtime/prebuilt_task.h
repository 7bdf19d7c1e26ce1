// TornadoVM's convention for a hand-written kernel: leading parameters, and arrays that start with a header.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "runtime/source_task.h"

namespace tornado::runtime {

struct PrebuiltKernel {
  struct ArrayArgument {
    std::shared_ptr<Array> array;
    bool written = false;
    int32_t length = 0;  // in elements, which the header has at `lengthOffset`
    int32_t lengthOffset = 0;
    int32_t headerBytes = 0;  // a multiple of 8
  };

  struct Context {};  // a KernelContext

  std::string file;
  std::string source;
  std::string entry;
  std::shared_ptr<Array> atomics;  // the ints that the fourth parameter points to at each launch; may be null
  std::vector<std::variant<ArrayArgument, SourceTask::Scalar, Context>> arguments;
};

std::shared_ptr<TaskCode> prebuiltTask(const PrebuiltKernel& kernel);

}  // namespace tornado::runtime
