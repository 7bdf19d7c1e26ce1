// A failed `check`, on a device or in a task's host program. The front end turns it into its language's exception.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ir/ir.h"
#include "runtime/graph.h"

namespace tornado::runtime {

class KernelFault : public std::runtime_error {
 public:
  KernelFault(TaskCode& code, int site, int32_t first, int32_t second, const std::string& remark = {});

  TaskCode& code() const { return code_->origin(); }
  const ir::FaultSite& site() const { return *site_; }
  // One for each argument of the site's message that takes one.
  std::vector<ir::Bits> values() const;
  // What the message should add about the launch, if anything.
  const std::string& remark() const { return *remark_; }

 private:
  std::shared_ptr<TaskCode> code_;
  const ir::FaultSite* site_;
  int32_t first_;
  int32_t second_;
  std::shared_ptr<const std::string> remark_;  // shared, so that copying cannot throw
};

}  // namespace tornado::runtime
