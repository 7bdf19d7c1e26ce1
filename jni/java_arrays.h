// Java's data as the runtime's Arrays. Heap arrays are copied a chunk at a time and never pinned.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "jni/field.h"
#include "jni/identity.h"
#include "jni/java_matrix.h"
#include "runtime/graph.h"

namespace tornado::jni {

// Gives a plan one Array for each Java array, for as long as something holds it. A matrix is split as soon as the
// plan knows one of its rows in another way too.
class ArrayTable {
 public:
  // A TornadoNativeArray, or an array of primitives with any number of dimensions.
  std::shared_ptr<runtime::Array> arrayOf(jobject object);
  std::shared_ptr<Matrix> matrixOf(jobject matrix);
  // Splits those in which a row has been replaced, so that their old rows can be asked about.
  void splitOutdatedMatrices();
  // A Java array of those for which `test` holds, with null for any that has been collected. Null if there are none.
  jobject objectsWhere(const std::function<bool(const runtime::Array&)>& test) const;
  // Lets the JVM collect the arrays that nothing holds.
  void forgetUnused();
  // Roughly what the arrays that it has not forgotten take.
  size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<runtime::Array> find(const Identity& identity);
  std::shared_ptr<runtime::Array> add(const Identity& identity);
  std::shared_ptr<runtime::Array> wrap(const Ref& object);
  void splitWhatShares(jobject array);
  void splitWhatShares(const std::shared_ptr<Matrix>& matrix);

  std::unordered_map<Identity, std::weak_ptr<runtime::Array>, Identity::Hash> arrays_;  // weak on both sides
  std::vector<std::weak_ptr<Matrix>> matrices_;                                         // outdated ones too
  size_t bytes_ = 0;
};

std::shared_ptr<runtime::Array> arrayOfInts(std::vector<int32_t> values);

// A primitive field, as an array of one element of that size.
std::shared_ptr<runtime::Array> arrayOfField(Field field, size_t bytes);

}  // namespace tornado::jni
