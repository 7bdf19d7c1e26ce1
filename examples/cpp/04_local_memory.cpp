// Groups of threads share local memory and wait at barriers, here to transpose a matrix tile by tile.
#include <numeric>
#include <tornado/tornado.hpp>

using namespace tornado;

int main() {
  constexpr int kTile = 8;
  constexpr int kSize = 32;
  const Kernel transpose("transpose", [](Array<int> in, Array<int> out, Value<int> n) {
    const Array tile = localArray<int>(kTile * kTile);
    tile[localId(1) * kTile + localId(0)] = in[globalId(1) * n + globalId(0)];
    barrier();
    const Value row = groupId(0) * kTile + localId(1);
    const Value column = groupId(1) * kTile + localId(0);
    out[row * n + column] = tile[localId(0) * kTile + localId(1)];
  });

  std::vector<int> in(kSize * kSize);
  std::vector<int> out(in.size());
  std::iota(in.begin(), in.end(), 0);
  transpose(Grid{.global = {kSize, kSize}, .local = {kTile, kTile}}, in, out, kSize);

  for (int i = 0; i < kSize * kSize; ++i) {
    if (out[i] != in[i % kSize * kSize + i / kSize]) return 1;
  }
  return 0;
}
