#include "passes/analysis/read_windows.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/subscripts.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kLargest = 1 << 13;

// An index as base + offset + the sum of stride * counter.
struct Form {
  Polynomial base;
  int stride = 0;  // of the outer loop
  Window::Read read;
  int64_t least = 0;          // within an iteration of the outer loop, from the base
  std::bitset<kLargest> set;  // the elements that it reads there, from the least
  int64_t reach = 1;
  std::vector<Value*> assumed;  // on the host: to be constants
};

Value* atFirstIteration(ir::Builder& builder, Op& loop, Value* index) {
  ValueMap zeros;
  walkFrom(loop, [&](const Op& op) {
    if (op.code == For) zeros[ir::counterOf(op)] = builder.i32(0);
  });
  return recompute(builder, index, definedIn({{&loop}}), zeros);
}

class Finder {
 public:
  Finder(Version& version, Op& loop) : version_(version), loop_(loop), inside_(definedIn({{&loop}})) {
    std::vector<const Op*> path;
    findPaths(loop.body(), path);
  }

  std::optional<Form> formOf(Op& load) {
    const auto path = paths_.find(&load);
    ir::Region ignored;
    ir::Builder trial(version_.module, ignored);
    if (path == paths_.end() || atFirstIteration(trial, loop_, load.operands[0]) == nullptr) return std::nullopt;
    Form form{.base = subscripts_.of(load.operands[0]), .read = {&load}, .set = 1};
    const std::optional<int> outer = takeStride(form, loop_);
    if (!outer || !std::ranges::all_of(path->second, [&](const Op* inner) { return addInner(form, *inner); }))
      return std::nullopt;
    for (const auto& [variables, coefficient] : form.base.terms()) {
      if (std::ranges::any_of(variables,
                              [&](auto variable) { return inside_.contains(subscripts_.valueOf(variable)); }))
        return std::nullopt;
    }
    form.stride = *outer;
    form.read.offset = form.base.offset();
    form.least += form.base.offset();
    form.base = form.base.withoutOffset();
    return form;
  }

 private:
  // Of the ops that nothing but `for` ops surrounds.
  void findPaths(const ir::Region& region, std::vector<const Op*>& path) {
    for (const Op* op : region.ops) {
      if (op->code == Load) paths_[op] = path;
      if (op->code != For) continue;
      path.push_back(op);
      findPaths(op->body(), path);
      path.pop_back();
    }
  }

  std::optional<int> smallValueOf(const Polynomial& polynomial, Form& form) {
    std::map<Polynomial::Variable, Polynomial> values;
    for (const auto& [variables, coefficient] : polynomial.terms()) {
      for (const Polynomial::Variable variable : variables) {
        Value* onHost = version_.onHost(subscripts_.valueOf(variable));
        if (onHost == nullptr || !version_.isSteady(onHost)) return std::nullopt;
        values[variable] = Polynomial::constant(version_.expected(onHost).value_or(0));
        form.assumed.push_back(onHost);
      }
    }
    const int value = polynomial.substitute(values).offset();
    return value > -kLargest && value < kLargest ? std::optional(value) : std::nullopt;
  }

  std::optional<int> takeStride(Form& form, const Op& loop) {
    const auto [rest, factor] = form.base.splitAt(ir::counterOf(loop)->id);
    form.base = rest;
    const std::optional<int> stride = smallValueOf(factor, form);
    return stride >= 0 ? stride : std::nullopt;
  }

  bool addInner(Form& form, const Op& inner) {
    const std::optional<int> stride = takeStride(form, inner);
    const std::optional<int> begin = smallValueOf(subscripts_.of(ir::beginOf(inner)), form);
    const std::optional<int> end = smallValueOf(subscripts_.of(ir::endOf(inner)), form);
    if (!stride || !begin || !end || *end <= *begin) return false;
    form.least += int64_t{*stride} * *begin;
    form.reach += int64_t{*stride} * (*end - *begin - 1);
    if (form.reach > kLargest) return false;
    const std::bitset<kLargest> once = form.set;
    for (int k = 1; *stride > 0 && k < *end - *begin; k++) form.set |= once << static_cast<size_t>(*stride) * k;
    form.read.strides.emplace_back(ir::counterOf(inner), *stride);
    return true;
  }

  Version& version_;
  Op& loop_;
  const ValueSet inside_;
  Subscripts subscripts_;
  std::unordered_map<const Op*, std::vector<const Op*>> paths_;
};

std::optional<Window> join(const std::vector<Form>& forms, int most) {
  if (std::ranges::all_of(forms, [](const Form& form) { return form.read.strides.empty(); })) return std::nullopt;
  const int64_t least = std::ranges::min_element(forms, {}, &Form::least)->least;
  Window window{forms[0].read.load->memory, forms[0].stride};
  std::bitset<kLargest> set;
  for (const Form& form : forms) {
    if (form.least - least + form.reach > kLargest) return std::nullopt;
    window.reach = std::max(window.reach, static_cast<int>(form.least - least + form.reach));
    set |= form.set << (form.least - least);
    window.reads.push_back(form.read);
    window.reads.back().offset = static_cast<int>(form.read.offset - least);
  }
  const int64_t size = (int64_t{window.stride} * (most - 1)) + window.reach;
  if (size > kLargest) return std::nullopt;
  window.hasGaps = std::cmp_less(set.count(), std::max(window.reach, window.stride));
  const std::bitset<kLargest> once = set;
  for (int j = 1; j < most; j++) set |= once << static_cast<size_t>(window.stride) * j;
  if (std::cmp_less(2 * set.count(), size)) return std::nullopt;
  return window;
}

}  // namespace

std::vector<Window> windowsOf(Version& version, Op& loop, int most, std::span<Op* const> loads) {
  Finder finder(version, loop);
  std::vector<std::vector<Form>> groups;
  for (Op* load : loads) {
    const std::optional<Form> form = finder.formOf(*load);
    if (!form) continue;
    const auto same = std::ranges::find_if(groups, [&](const std::vector<Form>& group) {
      return group[0].read.load->memory == load->memory && group[0].base == form->base &&
             group[0].stride == form->stride;
    });
    (same != groups.end() ? *same : groups.emplace_back()).push_back(*form);
  }
  std::vector<Window> windows;
  for (const std::vector<Form>& group : groups) {
    const std::optional<Window> window = join(group, most);
    if (!window) continue;
    for (const Form& form : group) {
      for (Value* value : form.assumed) version.assumeConstant(value);
    }
    windows.push_back(*window);
  }
  return windows;
}

Value* startOf(ir::Builder& builder, Op& loop, const Window& window) {
  const Window::Read& read = window.reads.front();
  return builder.sub(atFirstIteration(builder, loop, read.load->operands[0]), builder.i32(read.offset));
}

}  // namespace tornado::passes
