// The arrays of a plan, and what its graphs together say about each.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/reduction_start.h"
#include "runtime/residence.h"

namespace tornado::runtime {

// What a plan's graphs say about an array.
struct ArrayTraits {
  // Whether both sides are to be the same before and after each execution that uses it.
  bool isInStep() const { return isAmbient && !isDeclared; }
  // Naming such an array as an output does not make it deaf to the host.
  bool followsHost() const { return isAmbient && !isInput && !isKept; }

  std::string role;  // in some graph, for messages
  // By some graph.
  bool isDeclared = false;  // named in a transfer
  bool isInput = false;     // named as going to the device
  bool isOutput = false;    // named as going to the host, at once or on demand
  bool isConsumed = false;  // taken from the device
  bool isKept = false;      // left on the device on purpose
  bool isAmbient = false;
  bool isUsedByKernel = false;
  bool isUsedOnHost = false;
  // By graphs that have begun and not ended.
  bool isBeingUsed = false;
  bool isBeingWritten = false;

  bool restartsIfLost = false;  // from the host's contents
};

struct PlanArray : Residence, ArrayTraits {
  using Residence::Residence;

  std::optional<HostSnapshot> atFailure;                                // to notice the user's corrections
  std::map<std::pair<const void*, size_t>, ReductionStart> reductions;  // by graph and task
};

// An entry lasts while a graph has a use for it, or else while the user could still ask for what only it has.
class PlanArrays {
 public:
  // Bytes of `array` that belong to another array too.
  struct Overlap {
    std::shared_ptr<PlanArray> array;
    size_t offset = 0;
    size_t bytes = 0;
  };

  explicit PlanArrays(MemoryBudget& budget) : budget_(budget) {}

  Journal& journal() { return journal_; }
  std::shared_ptr<PlanArray> get(const std::shared_ptr<Array>& array);
  std::shared_ptr<PlanArray> find(const Array& array) const;
  // The others that share memory with those bytes of the array, as slices do.
  std::vector<Overlap> overlapping(Array& array, size_t offset, size_t bytes) const;
  // The matrices that have been split, and whose rows have not yet taken over from them.
  std::vector<std::shared_ptr<PlanArray>> newlySplit() const;
  // Has the rows take over. The queues must be idle.
  void handDown(PlanArray& matrix);
  // Frees what no graph needs. The queues must be idle.
  void retireUnused();
  // After a fetch, which may have left nothing that only the plan has.
  void releaseIfRetired(PlanArray& array);
  // Keeps all that the user can still get at from being collected, until retireUnused().
  void holdAll();

  template <typename Visit>
  void forEach(const Visit& visit) const {
    for (const Entry& entry : entries_) visit(*entry.array);
  }

 private:
  struct Entry {
    std::shared_ptr<PlanArray> array;
    size_t begin = 0;  // of its addresses, if they are stable
    size_t end = 0;
    bool isRetired = false;
  };

  struct Extent {
    size_t begin = 0;
    size_t furthestEnd = 0;  // of this entry and all that begin before it
    size_t place = 0;        // in entries_
  };

  const std::vector<Extent>& extents() const;

  MemoryBudget& budget_;
  Journal journal_;
  std::vector<Entry> entries_;
  std::unordered_map<const Array*, size_t> places_;
  std::vector<const Array*> wholeMatrices_;
  mutable std::optional<std::vector<Extent>> extents_;  // by address; made when it is needed
};

}  // namespace tornado::runtime
