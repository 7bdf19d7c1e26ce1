// Stream capture and graphs.
#include <thread>

#include "simulator/fixtures.h"

namespace gpu {
namespace {

constexpr const char* kDigits = "KERNEL append(int* p, int at, int digit) { p[at] = p[at] * 10 + digit; }";

// Two streams, an event, and what is captured from them.
class Capturing {
 public:
  Capturing() {
    for (CUstream* stream : {&first, &second}) check(DRIVER(cuStreamCreate)(stream, CU_STREAM_NON_BLOCKING));
    check(DRIVER(cuEventCreate)(&event, CU_EVENT_DISABLE_TIMING));
  }
  ~Capturing() {
    for (CUgraphExec executable : executables_) DRIVER(cuGraphExecDestroy)(executable);
    for (CUgraph graph : graphs_) DRIVER(cuGraphDestroy)(graph);
    for (CUstream stream : {first, second}) DRIVER(cuStreamDestroy)(stream);
    DRIVER(cuEventDestroy)(event);
  }
  Capturing(const Capturing&) = delete;
  Capturing& operator=(const Capturing&) = delete;

  void begin(CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED) const {
    check(DRIVER(cuStreamBeginCapture)(first, mode));
  }
  CUresult tryToEnd() {
    CUgraph graph = nullptr;
    const CUresult result = DRIVER(cuStreamEndCapture)(first, &graph);
    EXPECT_EQ(graph != nullptr, result == CUDA_SUCCESS);
    if (graph != nullptr) graphs_.push_back(graph);
    return result;
  }
  CUgraph end() {
    check(tryToEnd());
    return graphs_.back();
  }
  CUgraphExec instantiate(CUgraph graph) {
    CUgraphExec executable = nullptr;
    check(DRIVER(cuGraphInstantiate)(&executable, graph, 0));
    return executables_.emplace_back(executable);
  }

  void append(CUstream stream, int at, int digit) const {
    check(program.launch("append", {.stream = stream}, numbers, at, digit));
  }
  void order(CUstream earlier, CUstream later) const {
    check(DRIVER(cuEventRecord)(event, earlier));
    check(DRIVER(cuStreamWaitEvent)(later, event, 0));
  }
  void launch(CUgraphExec executable) const { check(DRIVER(cuGraphLaunch)(executable, first)); }
  std::vector<int> result() const {
    check(DRIVER(cuStreamSynchronize)(first));
    return numbers.read();
  }

  Program program{kDigits};
  Buffer<int> numbers{2, 0};
  CUstream first = nullptr;
  CUstream second = nullptr;
  CUevent event = nullptr;

 private:
  std::vector<CUgraph> graphs_;
  std::vector<CUgraphExec> executables_;
};

using Graphs = AnyDriver;

TEST_F(Graphs, CaptureRunsNothingAndEachLaunchRunsAll) {
  Capturing work;
  work.begin();
  work.append(work.first, 0, 1);
  check(DRIVER(cuMemcpyDtoDAsync)(work.numbers.address() + 4, work.numbers.address(), 4, work.first));
  work.append(work.first, 0, 2);
  CUgraph graph = work.end();
  size_t nodes = 0;
  check(DRIVER(cuGraphGetNodes)(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 3);
  CUgraphExec executable = work.instantiate(graph);
  EXPECT_EQ(work.result(), (std::vector{0, 0}));
  work.launch(executable);
  work.launch(executable);
  EXPECT_EQ(work.result(), (std::vector{1212, 121}));
}

TEST_F(Graphs, EventsForkAndJoinACapture) {
  Capturing work;
  work.begin();
  work.append(work.first, 1, 1);
  work.order(work.first, work.second);
  work.append(work.second, 1, 2);
  work.append(work.first, 0, 7);
  work.order(work.second, work.first);
  work.append(work.first, 1, 3);
  work.launch(work.instantiate(work.end()));
  EXPECT_EQ(work.result(), (std::vector{7, 123}));
}

TEST_F(Graphs, ACopyReadsHostMemoryWhenItRuns) {
  Capturing work;
  void* memory = nullptr;
  check(DRIVER(cuMemHostAlloc)(&memory, 4, 0));
  int& value = *static_cast<int*>(memory) = 4;
  work.begin();
  check(DRIVER(cuMemcpyHtoDAsync)(work.numbers.address(), memory, 4, work.first));
  CUgraphExec executable = work.instantiate(work.end());
  value = 5;
  work.launch(executable);
  EXPECT_EQ(work.result(), (std::vector{5, 0}));
  check(DRIVER(cuMemFreeHost)(memory));
}

TEST_F(Graphs, NewParametersAffectOnlyLaterLaunches) {
  Capturing work;
  work.begin();
  work.append(work.first, 0, 1);
  CUgraph graph = work.end();
  CUgraphNode node = nullptr;
  size_t count = 1;
  check(DRIVER(cuGraphGetNodes)(graph, &node, &count));
  CUgraphExec executable = work.instantiate(graph);
  work.launch(executable);
  CUdeviceptr address = work.numbers.address();
  int at = 0;
  int digit = 9;
  std::array<void*, 3> arguments{&address, &at, &digit};
  const CUDA_KERNEL_NODE_PARAMS parameters{work.program.kernel("append"), 1, 1, 1, 1, 1, 1, 0, arguments.data()};
  check(DRIVER(cuGraphExecKernelNodeSetParams)(executable, node, &parameters));
  work.launch(executable);
  EXPECT_EQ(work.result(), (std::vector{19, 0}));
}

TEST_F(Graphs, AnUpdateNeedsTheSameShape) {
  Capturing work;
  const auto capture = [&](const std::vector<int>& digits) {
    work.begin();
    for (const int digit : digits) work.append(work.first, 0, digit);
    return work.end();
  };
  CUgraphExec executable = work.instantiate(capture({1, 2}));
  CUgraphExecUpdateResultInfo outcome{};
  check(DRIVER(cuGraphExecUpdate)(executable, capture({3, 4}), &outcome));
  work.launch(executable);
  EXPECT_EQ(work.result(), (std::vector{34, 0}));
  EXPECT_EQ(DRIVER(cuGraphExecUpdate)(executable, capture({5}), &outcome), CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  EXPECT_EQ(outcome.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
}

TEST_F(Graphs, WaitingInvalidatesACaptureAndTheStreamRecovers) {
  Capturing work;
  work.begin();
  work.append(work.first, 0, 1);
  EXPECT_EQ(DRIVER(cuStreamSynchronize)(work.first), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(work.program.launch("append", {.stream = work.first}, work.numbers, 0, 2),
            CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  work.append(work.first, 0, 3);
  EXPECT_EQ(work.result(), (std::vector{3, 0}));
}

TEST_F(Graphs, AForkMustBeJoined) {
  Capturing work;
  work.begin();
  work.order(work.first, work.second);
  work.append(work.second, 0, 1);
  EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
}

TEST_F(Graphs, OnlyARelaxedCaptureAllowsAllocation) {
  Capturing work;
  CUdeviceptr address = 0;
  work.begin(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  work.begin();
  EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_SUCCESS);
  EXPECT_EQ(work.tryToEnd(), CUDA_SUCCESS);
  check(DRIVER(cuMemFree)(address));
}

TEST_F(Graphs, TheLegacyStreamCannotBeCaptured) {
  EXPECT_EQ(DRIVER(cuStreamBeginCapture)(nullptr, CU_STREAM_CAPTURE_MODE_RELAXED),
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

using StrictGraphs = SimulatorOnly;

TEST_F(StrictGraphs, NodesThatNothingOrdersRunLastFirst) {
  Capturing work;
  work.begin();
  work.order(work.first, work.second);
  work.append(work.first, 0, 1);
  work.append(work.second, 0, 2);
  work.order(work.second, work.first);
  work.launch(work.instantiate(work.end()));
  EXPECT_EQ(work.result(), (std::vector{21, 0}));
}

TEST_F(StrictGraphs, ACaptureAndTheWorkOutsideItCannotWaitForEachOther) {
  Capturing work;
  check(DRIVER(cuEventRecord)(work.event, work.second));
  work.begin();
  EXPECT_EQ(DRIVER(cuStreamWaitEvent)(work.first, work.event, 0), CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  work.begin();
  check(DRIVER(cuEventRecord)(work.event, work.first));
  EXPECT_EQ(DRIVER(cuEventSynchronize)(work.event), CUDA_ERROR_CAPTURED_EVENT);
  EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  work.begin();
  EXPECT_EQ(DRIVER(cuCtxSynchronize)(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

TEST_F(StrictGraphs, AGlobalCaptureBindsOtherThreads) {
  Capturing work;
  work.begin(CU_STREAM_CAPTURE_MODE_GLOBAL);
  std::thread([&] {
    bind();
    CUdeviceptr address = 0;
    EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    EXPECT_EQ(DRIVER(cuMemAlloc)(&address, 4), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  }).join();
  EXPECT_EQ(work.tryToEnd(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

TEST_F(StrictGraphs, AGraphDoesNotKeepItsModuleLoaded) {
  Capturing work;
  work.begin();
  check(Program(kDigits).launch("append", {.stream = work.first}, work.numbers, 0, 1));
  EXPECT_EQ(DRIVER(cuGraphLaunch)(work.instantiate(work.end()), work.first), CUDA_ERROR_INVALID_HANDLE);
}

}  // namespace
}  // namespace gpu
