#include "runtime/kernel_fault.h"

#include <utility>

#include "support/error.h"

namespace tornado::runtime {
namespace {

const ir::FaultSite& siteOf(const ir::Module& module, int site) {
  if (site < 0 || std::cmp_greater_equal(site, module.faultSites.size())) {
    fail(ErrorKind::Internal, "The device reported fault site {}, but the task has {}", site, module.faultSites.size());
  }
  return module.faultSites[site];
}

std::string describe(const ir::FaultSite& site) { return site.exceptionClass + ir::callChain(site.location); }

}  // namespace

KernelFault::KernelFault(TaskCode& code, int site, int32_t first, int32_t second, const std::string& remark)
    : std::runtime_error(describe(siteOf(code.module, site))),
      code_(code.shared_from_this()),
      site_(&code.module.faultSites[site]),
      first_(first),
      second_(second),
      remark_(std::make_shared<std::string>(remark)) {}

std::vector<ir::Bits> KernelFault::values() const {
  std::vector<ir::Bits> values;
  for (const ir::Message::Argument& argument : site_->message.arguments) {
    if (argument.kind == 'J' || argument.kind == 'D') {
      values.push_back((ir::Bits{second_} << 32) | static_cast<uint32_t>(first_));
    } else if (argument.kind != 'T') {
      values.push_back(values.empty() ? first_ : second_);
    }
  }
  return values;
}

}  // namespace tornado::runtime
