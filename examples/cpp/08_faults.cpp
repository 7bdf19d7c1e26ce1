// A bad index is an exception that names the line, on any device, and the program goes on.
#include <iostream>
#include <tornado/tornado.hpp>

using namespace tornado;

int main() {
  constexpr int kFaultyLine = __LINE__ + 3;
  const Kernel gather("gather", [](Array<int> table, Array<int> keys) {
    parallelFor(keys.length(), [&](Value<int> i) {
      keys[i] = table[keys[i]];  // nothing says that a key is within the table
    });
  });

  const std::vector<int> table{10, 20, 30};
  std::vector<int> keys{2, 7};
  try {
    gather(table, keys);
    return 1;
  } catch (const KernelFault& fault) {
    std::cout << fault.what() << '\n';
    if (fault.line() != kFaultyLine) return 1;
  }

  keys = {2, 0};
  gather(table, keys);
  return keys == std::vector<int>{30, 10} ? 0 : 1;
}
