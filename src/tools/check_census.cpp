#include "tools/check_census.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

namespace tornado::tools {
namespace {

// Passes copy checks. A site has the first of these that holds for any of its copies.
enum Fate : uint8_t { InKernel, OnHost, Removed };

std::set<int32_t> sitesIn(const ir::Function& function) {
  std::set<int32_t> sites;
  ir::walk(function.body, [&](const ir::Op& op) {
    if (op.code == ir::Opcode::Check) sites.insert(op.get<attr::Fault>().site);
  });
  return sites;
}

std::string subjectOf(const ir::FaultSite& site) {
  switch (site.kind) {
    case ir::FaultSite::Kind::Index: return "index";
    case ir::FaultSite::Kind::Divisor: return "divisor";
    case ir::FaultSite::Kind::Throw: break;
  }
  return site.exceptionClass.substr(site.exceptionClass.rfind('.') + 1);
}

}  // namespace

CheckCensus::CheckCensus(ir::Module& module) {
  for (const int32_t number : sitesIn(module.entry)) {
    ir::FaultSite& site = module.faultSites[number];
    site.location = module.newLocation(site.location != nullptr ? *site.location : ir::Location{});
    sites_.push_back(site);
  }
}

std::string CheckCensus::report(const ir::Module& module, const std::vector<bool>& likely) const {
  std::map<const ir::Location*, Fate> fates;
  const auto record = [&](const ir::Function& function, Fate fate) {
    for (const int32_t number : sitesIn(function)) {
      Fate& known = fates.try_emplace(module.faultSites[number].location, fate).first->second;
      known = std::min(known, fate);
    }
  };
  record(module.entry, OnHost);
  // The host runs an unlikely kernel only after its own test has failed to rule these faults out.
  for (size_t i = 0; i < module.kernels.size(); ++i) record(module.kernels[i], likely[i] ? InKernel : OnHost);

  std::array<int, 3> totals{};
  std::map<std::tuple<Fate, std::string, int, std::string, std::string>, int> lines;
  for (const ir::FaultSite& site : sites_) {
    const auto found = fates.find(site.location);
    const Fate fate = found != fates.end() ? found->second : Removed;
    ++totals[fate];
    const ir::Location& place = *ir::userLocation(site.location);
    if (fate != Removed) ++lines[{fate, place.file, place.line, ir::toString(place), subjectOf(site)}];
  }

  std::string text = fmt::format("Checks: {} in kernels, {} on the host, {} removed\n", totals[InKernel],
                                 totals[OnHost], totals[Removed]);
  for (const auto& [key, count] : lines) {
    const auto& [fate, file, line, place, subject] = key;
    text += fmt::format("  {:<6} {} x {} at {}\n", fate == InKernel ? "kernel" : "host", count, subject, place);
  }
  return text;
}

}  // namespace tornado::tools
