// Variables, loops and branches, in a device function: an ordinary C++ function that any kernel may call.
#include <tornado/tornado.hpp>

using namespace tornado;

Value<int> collatzSteps(Value<int> start) {
  Var n = start;
  Var steps = 0;
  whileLoop([&] { return n != 1; },
            [&] {
              when(n % 2 == 0, [&] { n /= 2; }, [&] { n = 3 * n + 1; });
              ++steps;
            });
  return steps;
}

int main() {
  const Kernel collatz("collatz", [](Array<int> numbers) {
    parallelFor(numbers.length(), [&](Value<int> i) { numbers[i] = collatzSteps(numbers[i]); });
  });

  std::vector<int> numbers{1, 6, 27};
  collatz(numbers);
  return numbers == std::vector<int>{0, 8, 111} ? 0 : 1;
}
