// Plans of tasks that are written as lowered IR, on two fake devices.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "ir/text.h"
#include "runtime/fake_device.h"
#include "runtime/kernel_fault.h"
#include "runtime/plan.h"
#include "support/log.h"

namespace tornado::runtime {

struct IntArray final : Array {
  explicit IntArray(Ints initial) : values(std::move(initial)) {}

  size_t bytes() const override { return values.size() * sizeof(int32_t); }
  std::byte* stableAddress() override { return reinterpret_cast<std::byte*>(values.data()); }
  void read(size_t offset, std::span<std::byte> into) override {
    ++reads;
    std::memcpy(into.data(), stableAddress() + offset, into.size());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    std::memcpy(stableAddress() + offset, from.data(), from.size());
  }
  std::vector<HostRange> ranges() const override { return claimed; }

  Ints values;
  int reads = 0;
  std::vector<HostRange> claimed;
};

using IntsPtr = std::shared_ptr<IntArray>;
inline IntsPtr array(Ints values) { return std::make_shared<IntArray>(std::move(values)); }

inline Transfer in(const IntsPtr& array, Upload when = Upload::EveryExecution) { return {array, when}; }
inline Transfer out(const IntsPtr& array) { return {.array = array, .download = true}; }
inline Transfer kept(const IntsPtr& array) { return {array}; }
inline Transfer consumed(const IntsPtr& array) { return {.array = array, .upload = Upload::Never, .consumed = true}; }

class PlanTest : public testing::Test {
 protected:
  using Scalars = std::function<std::vector<ir::Bits>()>;

  PlanTest() {
    log().clear();
    setLogSink([](Stream, std::string_view text) { log() += text; });
    for (int index : {0, 1}) {
      device(index).kernels["copy"] = [](const FakeLaunch& launch) -> std::optional<Fault> {
        for (int i = 0; i < launch.scalars[0]; ++i) {
          if (launch.buffers[0][i] < 0) return Fault{.first = launch.buffers[0][i], .second = i};
          launch.buffers[1][i] = launch.buffers[0][i];
        }
        return std::nullopt;
      };
      device(index).kernels["add"] = [](const FakeLaunch& launch) {
        launch.buffers[1][0] += launch.buffers[0][0];
        return std::nullopt;
      };
    }
  }
  ~PlanTest() override { setLogSink(nullptr); }

  static std::string& log() {
    static std::string text;
    return text;
  }
  static bool logHas(std::string_view text) { return log().find(text) != std::string::npos; }

  FakeDevice& device(int index = 0) { return dynamic_cast<FakeDevice&>(backends_.device({0, index})); }

  Plan plan(std::vector<Graph> graphs, Settings settings = {}) {
    return {backends_, std::move(settings), std::move(graphs)};
  }

  static Graph graph(std::vector<Task> tasks, std::vector<Transfer> transfers, std::string name = "g") {
    for (size_t i = 0; i < tasks.size(); ++i) tasks[i].name = "t" + std::to_string(i);
    return {std::move(name), std::move(tasks), [transfers = std::move(transfers)] { return transfers; }};
  }

  Task task(const std::string& text, const std::vector<Binding>& bindings, const Scalars& scalars = {},
            int textVersion = 1) {
    return {.translate = [=, this] {
      auto code = std::make_shared<Code>(*this, scalars);
      code->module = ir::parse(fmt::format("tornado-ir {}\n{}", textVersion, text));
      code->bindings = bindings;
      return code;
    }};
  }

  // to[i] = from[i] for i < count, which is all of `from` unless given. A negative element is a fault.
  Task copy(const Binding& from, const Binding& to, const int* count = nullptr) {
    const auto scalars = [=] {
      return std::vector<ir::Bits>{count != nullptr ? *count : static_cast<int>(from.array->bytes() / 4)};
    };
    return task(R"(memory @from argument i32
      memory @to argument i32
      fault throw "Negative" "%d at %d" (I, I)
      entry "copy" (%n: i32) {
        launch %n, i32 1, i32 1, %n
        return
      }
      kernel "copy" (%n: i32) buffers (@from, @to) loops 1 {
        parallel ^p %n (%i: i32) {
          %v: i32 = load @from %i
          %ok: bool = ge %v, i32 0
          check %ok, %v, %i
          store @to %i, %v
          continue ^p
        }
        return
      })",
                {from, to}, scalars);
  }

  // to[0] += from[0]
  Task add(const Binding& from, const Binding& to, bool reduces = false) {
    return task(fmt::format(R"(memory @from argument i32
      memory @to argument i32 {}
      entry "add" () {{
        launch i32 1, i32 1, i32 1
        return
      }}
      kernel "add" () buffers (@from, @to) loops 0 {{
        %a: i32 = load @from i32 0
        %b: i32 = load @to i32 0
        %sum: i32 = add %a, %b
        store @to i32 0, %sum
        return
      }})",
                            reduces ? "reduction" : ""),
                {from, to});
  }

  int version = 0;  // a change makes every translation out of date
  std::vector<std::vector<ir::Bits>> printed;

 private:
  class Code final : public TaskCode {
   public:
    Code(PlanTest& test, Scalars scalars) : test_(test), scalars_(std::move(scalars)), version_(test.version) {}
    bool isCurrent() override { return version_ == test_.version; }
    void readScalars(std::span<ir::Bits> scalars) override {
      if (scalars_) std::ranges::copy(scalars_(), scalars.begin());
    }
    void print(const ir::PrintSite& /*site*/, std::span<const ir::Bits> values) override {
      test_.printed.emplace_back(values.begin(), values.end());
    }

   private:
    PlanTest& test_;
    Scalars scalars_;
    int version_;
  };

  static std::vector<std::unique_ptr<Device>> openFakes() {
    std::vector<std::unique_ptr<Device>> devices;
    devices.push_back(std::make_unique<FakeDevice>());
    devices.push_back(std::make_unique<FakeDevice>());
    return devices;
  }

  Backends backends_{std::array{BackendEntry{"fake", openFakes}}, Options()};
};

}  // namespace tornado::runtime
