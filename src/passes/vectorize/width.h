// How many threads run at once.
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"
#include "passes/vectorize/vectorize.h"

namespace tornado::passes {

inline constexpr int kFewestLanes = 4;

struct Width {
  int registerLanes = 1;
  int registers = 1;      // for each varying value
  int registerBytes = 0;  // values too wide for one take several

  int lanes() const { return registerLanes * registers; }
  // As far as there are vectors that short.
  void limitTo(int most) {
    while (lanes() > most && registers > 1) registers /= 2;
    while (lanes() > most && registerLanes > kFewestLanes) registerLanes /= 2;
  }
};

// Whether code that is the program of one lane can run as vectors, and would gain by it.
bool mayUseLanes(const ir::Region& code, const VectorOptions& options);

// Whether the row from which a lane loads differs from its neighbour's, or comes from the data.
bool gathersAcrossRows(const ir::Region& code, const Divergence& divergence);

// Whether some access would go lane by lane under a mask, though not without one.
bool masksAreSlow(const ir::Region& code, const Divergence& divergence, const VectorOptions& options);

Width chooseWidth(const ir::Region& code, const ir::Function& kernel, const Divergence& divergence,
                  const VectorOptions& options);

}  // namespace tornado::passes
