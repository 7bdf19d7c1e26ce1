#include "passes/schedule/nest_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "passes/reductions/combine.h"
#include "passes/schedule/loop_nest.h"

namespace tornado::passes {
namespace {

std::string placeOf(const ir::Location* location) {
  return location != nullptr ? " at " + ir::toString(*ir::userLocation(location)) : "";
}

std::string checkOf(const ir::FaultSite& site) {
  switch (site.kind) {
    case ir::FaultSite::Kind::Index: return "the check of an index";
    case ir::FaultSite::Kind::Divisor: return "the check of a divisor";
    case ir::FaultSite::Kind::Throw: break;
  }
  return "the check for " + site.exceptionClass.substr(site.exceptionClass.rfind('.') + 1);
}

// Empty if the op does not show the order.
std::string obstacleIn(const ir::Module& module, const ir::Op& op) {
  if (op.code == ir::Opcode::Check) {
    const ir::FaultSite& site = module.faultSites[op.get<attr::Fault>().site];
    return checkOf(site) + placeOf(site.location);
  }
  if (op.code == ir::Opcode::Scan) return "the scan" + placeOf(op.location);
  if (op.code == ir::Opcode::Reduce && isComparison(combineOf(op))) return "the search" + placeOf(op.location);
  return op.memory != nullptr && op.memory == module.printLog ? "the print" + placeOf(op.location) : "";
}

std::string_view headingOf(NestReport::Source source) {
  switch (source) {
    case NestReport::Source::Tuned: return "Schedule (tuned)";
    case NestReport::Source::Given: return "Schedule (given)";
    case NestReport::Source::Random: return "Schedule (random)";
    default: return "Schedule";
  }
}

}  // namespace

NestReport startReport(const LoopNest& nest, int number) {
  NestReport report{.number = number, .loops = nest.outline()};
  ir::walk(nest.body(), [&](const ir::Op& op) {
    std::string obstacle = obstacleIn(nest.module, op);
    if (!obstacle.empty() && std::ranges::count(report.obstacles, obstacle) == 0)
      report.obstacles.push_back(std::move(obstacle));
  });
  return report;
}

std::string describe(const NestReport& report) {
  std::string text = fmt::format("Nest {}:", report.number);
  std::istringstream loops(report.loops);
  for (std::string line; std::getline(loops, line);) text += "\n  " + line;
  std::string steps = report.schedule.empty() ? "the loops as they stand" : toString(report.schedule);
  if (report.source == NestReport::Source::None) steps = "none, so the loops run as they were written";
  text += fmt::format("\n  {}: {}", headingOf(report.source), steps);
  for (const std::string& obstacle : report.obstacles) text += "\n  Kept in order by: " + obstacle;
  for (const std::string& refusal : report.refusals) text += "\n  Not applied: " + refusal;
  return text;
}

}  // namespace tornado::passes
