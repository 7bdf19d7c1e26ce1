// A plan compiles once and keeps its buffers. Its graph says which arrays move, and when.
#include <iostream>
#include <tornado/tornado.hpp>

using namespace tornado;

int main() {
  const Kernel advance("advance", [](Array<float> quantity, Array<float> rate, Value<float> time) {
    parallelFor(quantity.length(), [&](Value<int> i) { quantity[i] += rate[i] * time; });
  });

  const std::vector<float> acceleration(1000, 2);
  std::vector<float> velocity(1000);
  std::vector<float> position(1000);
  float time = 1;

  TaskGraph step("step");
  step.transferToDevice(ToDevice::FirstExecution, acceleration, velocity, position)
      .task("accelerate", advance, velocity, acceleration, std::ref(time))
      .task("move", advance, position, velocity, std::ref(time))
      .transferToHost(ToHost::OnDemand, position);

  ExecutionPlan plan(step);
  plan.withProfiler().execute().execute();
  time = 0.5F;  // read at each execution, as it was given by std::ref
  plan.execute().transferToHost(position);

  std::cout << "The last step's kernels took " << plan.profile().kernels.count() << " ns on " << Device().name()
            << '\n';
  return position == std::vector<float>(1000, 2 + 4 + 2.5F) ? 0 : 1;
}
