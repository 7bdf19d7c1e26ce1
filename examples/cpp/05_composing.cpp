// C++'s own loops and branches run while the kernel is built, so a program can make kernels from its input.
#include <iostream>
#include <tornado/tornado.hpp>

using namespace tornado;

// From a formula in x, in reverse Polish notation.
Kernel compileFormula(const std::string& formula) {
  return Kernel("formula", [&](Array<float> x) {
    parallelFor(x.length(), [&](Value<int> i) {
      std::vector<Value<float>> stack;
      const auto pop = [&] {
        const Value top = stack.at(stack.size() - 1);
        stack.pop_back();
        return top;
      };
      for (const char token : formula) {
        if (token == 'x') stack.push_back(x[i]);
        if (token >= '0' && token <= '9') stack.push_back(token - '0');
        if (token == '+') stack.push_back(pop() + pop());
        if (token == '*') stack.push_back(pop() * pop());
      }
      x[i] = pop();
    });
  });
}

int main() {
  const Kernel kernel = compileFormula("x x * 3 x * + 1 +");
  std::cout << kernel.ir();

  std::vector<float> x{0, 1, 2};
  kernel(x);
  return x == std::vector<float>{1, 5, 11} ? 0 : 1;
}
