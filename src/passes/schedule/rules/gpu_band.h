// What the GPU's rules share in laying a band of parallel loops over threads.
#pragma once

#include <string>
#include <vector>

#include "passes/analysis/streams.h"
#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

inline constexpr int kSectorBytes = 32;

// How often the stream's accesses run in one iteration of the band.
double tripsOf(const LoopNest& nest, const Stream& stream, const std::vector<ir::Op*>& band);

// The loop of the band along which neighbouring threads ask for the fewest sectors. Later loops win ties.
ir::Op& loopAlongX(const LoopNest& nest, const std::vector<ir::Op*>& band, const std::vector<Stream>& streams);

// Nests the band's loops with the named ones innermost. Gives the band's names, whether or not that worked.
std::vector<std::string> moveInwards(Scheduler& scheduler, const std::vector<std::string>& innermost);

// Binds perfectly nested loops to the grid, the last to x. If there are too many, the outer ones are collapsed.
bool bindToGrid(Scheduler& scheduler, std::vector<std::string> loops);

// Whether each iteration of the bound loops is expected to be able to have a thread of its own.
bool fitsGrid(const LoopNest& nest);

// Of an iteration, without the indexing and the tests that jammed or unrolled copies will share or lose.
int weightWithoutIndexing(const ir::Op& loop);

// Unrolls the loops within this one that have few iterations, from the inside out.
void unrollShortLoops(Scheduler& scheduler, const std::string& outer);
bool isShort(const LoopNest& nest, const ir::Op& loop);
// Whether its bounds are the same throughout an execution.
bool hasSteadyBounds(const LoopNest& nest, const ir::Op& loop);

}  // namespace tornado::passes::rules
