#include "runtime/plan_arrays.h"

#include <algorithm>

#include "runtime/plan_errors.h"

namespace tornado::runtime {

std::shared_ptr<PlanArray> PlanArrays::get(const std::shared_ptr<Array>& array) {
  if (!places_.contains(array.get())) {
    const auto begin = reinterpret_cast<size_t>(array->stableAddress());
    entries_.push_back(
        {std::make_shared<PlanArray>(array, budget_, journal_), begin, begin != 0 ? begin + array->bytes() : 0});
    places_[array.get()] = entries_.size() - 1;
    extents_.reset();
    if (array->isMatrix() && array->parts().empty()) wholeMatrices_.push_back(array.get());
  }
  Entry& entry = entries_[places_.at(array.get())];
  if (std::exchange(entry.isRetired, false)) array->holdWeakly(false);
  return entry.array;
}

std::shared_ptr<PlanArray> PlanArrays::find(const Array& array) const {
  const auto found = places_.find(&array);
  return found == places_.end() ? nullptr : entries_[found->second].array;
}

const std::vector<PlanArrays::Extent>& PlanArrays::extents() const {
  if (extents_) return *extents_;
  std::vector<Extent> extents;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i].begin != entries_[i].end) extents.push_back({entries_[i].begin, entries_[i].end, i});
  }
  std::ranges::stable_sort(extents, {}, &Extent::begin);
  for (size_t i = 1; i < extents.size(); ++i) {
    extents[i].furthestEnd = std::max(extents[i].furthestEnd, extents[i - 1].furthestEnd);
  }
  return extents_.emplace(std::move(extents));
}

std::vector<PlanArrays::Overlap> PlanArrays::overlapping(Array& array, size_t offset, size_t bytes) const {
  std::vector<Overlap> overlaps;
  const auto address = reinterpret_cast<size_t>(array.stableAddress());
  if (address == 0) return overlaps;
  const std::vector<Extent>& all = extents();
  for (auto extent = std::ranges::upper_bound(all, address + offset, {}, &Extent::furthestEnd);
       extent != all.end() && extent->begin < address + offset + bytes; ++extent) {
    const Entry& entry = entries_[extent->place];
    const size_t begin = std::max(entry.begin, address + offset);
    const size_t end = std::min(entry.end, address + offset + bytes);
    if (begin >= end || &entry.array->array() == &array || entry.array->array().isGone()) continue;
    overlaps.push_back({entry.array, begin - entry.begin, end - begin});
  }
  return overlaps;
}

std::vector<std::shared_ptr<PlanArray>> PlanArrays::newlySplit() const {
  std::vector<std::shared_ptr<PlanArray>> split;
  for (const Array* matrix : wholeMatrices_) {
    if (!matrix->parts().empty()) split.push_back(find(*matrix));
  }
  return split;
}

void PlanArrays::handDown(PlanArray& matrix) {
  const bool hasFailed = matrix.atFailure.has_value();
  const bool isCorrected = hasFailed && !matrix.atFailure->matches(matrix.array());
  if (isCorrected) matrix.takeFromHost();
  for (const Array::Part& part : matrix.array().parts()) {
    const std::shared_ptr<PlanArray> row = get(part.array);
    static_cast<ArrayTraits&>(*row) = matrix;
    matrix.handDown(*row, part.offset);
    if (hasFailed && !isCorrected) row->atFailure.emplace().take(row->array());
  }
  matrix.endHandingDown();
  matrix.atFailure.reset();
  std::erase(wholeMatrices_, &matrix.array());
}

void PlanArrays::holdAll() {
  for (Entry& entry : entries_) {
    if (std::exchange(entry.isRetired, false)) entry.array->array().holdWeakly(false);
  }
}

void PlanArrays::releaseIfRetired(PlanArray& array) {
  if (array.isCopied() && entries_[places_.at(&array.array())].isRetired) array.evict();
}

void PlanArrays::retireUnused() {
  // The user may keep some rows of a matrix and drop the others.
  for (const Array* whole : std::vector(wholeMatrices_)) {
    const std::shared_ptr<PlanArray>& entry = entries_[places_.at(whole)].array;
    if (entry.use_count() > 1) continue;
    PlanArray& matrix = *entry;
    if (matrix.hostIsStale() || matrix.state() == Residence::State::Lost) matrix.array().split();
    handDown(matrix);
  }
  for (Entry& entry : entries_) {
    if (entry.isRetired || entry.array.use_count() > 1) continue;
    if (!entry.array->array().isGone()) concerning("The", entry.array->role, [&] { entry.array->evict(); });
    entry.array->array().holdWeakly(true);
    entry.isRetired = true;
  }
  std::erase_if(entries_, [](const Entry& entry) {
    const PlanArray& array = *entry.array;
    const bool hasNothing = array.state() == Residence::State::OnHost && array.reductions.empty();
    if (!entry.isRetired || !(hasNothing || array.array().isGone())) return false;
    array.array().holdWeakly(false);  // for whoever else has it
    return true;
  });
  places_.clear();
  extents_.reset();
  for (size_t i = 0; i < entries_.size(); ++i) {
    entries_[i].array->releaseRetiredBuffers();
    places_[&entries_[i].array->array()] = i;
  }
}

}  // namespace tornado::runtime
