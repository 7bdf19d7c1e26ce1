#include "jni/java_arrays.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "jni/arena_holds.h"
#include "support/error.h"

namespace tornado::jni {
namespace {

using runtime::Array;
using runtime::HostRange;

// The garbage collector waits for a chunk to finish.
constexpr size_t kChunkBytes = size_t{1} << 20;

// If the object has been collected, the reference becomes null.
void changeHold(Ref& reference, bool weakly) {
  const LocalFrame frame;
  jobject object = env()->NewLocalRef(reference.get());
  reference = weakly && object != nullptr ? Ref::weak(object) : Ref(object);
}

bool isCollected(const Ref& reference) { return env()->IsSameObject(reference.get(), nullptr) == JNI_TRUE; }

// An array whose memory stays where it is.
class FixedArray : public Array {
 public:
  size_t bytes() const override { return data_.size(); }
  std::byte* stableAddress() override { return data_.data(); }
  void read(size_t offset, std::span<std::byte> into) override {
    std::ranges::copy(data_.subspan(offset, into.size()), into.begin());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    std::ranges::copy(from, data_.subspan(offset).begin());
  }
  std::vector<HostRange> ranges() const override {
    const auto begin = reinterpret_cast<size_t>(data_.data());
    return {{0, begin, begin + data_.size()}};
  }

 protected:
  std::span<std::byte> data_;
};

class NativeArray final : public FixedArray {
 public:
  NativeArray(Ref array, const NativeData& data)
      : array_(std::move(array)), ownsMemory_(Field(array_.get(), "ownsMemory", "Z").readPrimitive() != 0) {
    jmethodID size = checked(env()->GetMethodID(env()->GetObjectClass(array_.get()), "getElementSize", "()I"));
    if (!ownsMemory_) arena_.emplace(array_.get());
    data_ = {data.address, static_cast<size_t>(data.length) * checked(env()->CallIntMethod(array_.get(), size))};
  }

  size_t headerBytes() const override {
    static const ir::Bits bytes = [this] {
      const LocalFrame frame;
      return Field(Ref(env()->GetObjectClass(array_.get())), Ref(), "ARRAY_HEADER", "J").readPrimitive();
    }();
    return bytes;
  }

  void checkAlive() override {
    if (arena_) arena_->hold();
  }

  // A wrapped segment's memory can outlive this object, and come back in another.
  void holdWeakly(bool weakly) override {
    if (!ownsMemory_) return;
    pinning_ = {};
    changeHold(array_, weakly);
  }
  bool isGone() override { return ownsMemory_ ? isCollected(array_) : !hasOpenArena(array_.get()); }

  // Not a wrapped segment, whose arena can be closed, or its file unmapped, at any time.
  runtime::Pinning* pinning() override { return ownsMemory_ ? &pinning_ : nullptr; }

 private:
  Ref array_;
  bool ownsMemory_;  // which only the collector frees
  std::optional<ArrayArena> arena_;
  runtime::Pinning pinning_;  // after the reference, so that it ends first
};

class OwnInts final : public FixedArray {
 public:
  explicit OwnInts(std::vector<int32_t> entries) : entries_(std::move(entries)) {
    data_ = std::as_writable_bytes(std::span(entries_));
  }

 private:
  std::vector<int32_t> entries_;
};

template <typename Element, typename JavaArray>
class HeapArray final : public Array {
 public:
  using Get = void (JNIEnv::*)(JavaArray, jsize, jsize, Element*);
  using Set = void (JNIEnv::*)(JavaArray, jsize, jsize, const Element*);

  HeapArray(Ref array, Get get, Set set)
      : array_(std::move(array)),
        bytes_(env()->GetArrayLength(array_.get<jarray>()) * sizeof(Element)),
        get_(get),
        set_(set) {}

  size_t bytes() const override { return bytes_; }
  std::byte* stableAddress() override { return nullptr; }
  void read(size_t offset, std::span<std::byte> into) override {
    copy(get_, offset, reinterpret_cast<Element*>(into.data()), into.size());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    copy(set_, offset, reinterpret_cast<const Element*>(from.data()), from.size());
  }
  std::vector<HostRange> ranges() const override { return {{reinterpret_cast<uint64_t>(this), 0, bytes_}}; }
  void holdWeakly(bool weakly) override { changeHold(array_, weakly); }
  bool isGone() override { return isCollected(array_); }

 private:
  template <typename Region, typename Pointer>
  void copy(Region region, size_t offset, Pointer data, size_t bytes) {
    constexpr size_t kSize = sizeof(Element);
    if (env() == nullptr || offset % kSize != 0 || bytes % kSize != 0) {
      fail(ErrorKind::Internal, "A Java array was copied on the wrong thread, or not in whole elements");
    }
    for (size_t done = 0; done < bytes; done += kChunkBytes) {
      (env()->*region)(array_.get<JavaArray>(), static_cast<jsize>((offset + done) / kSize),
                       static_cast<jsize>(std::min(kChunkBytes, bytes - done) / kSize), data + done / kSize);
      check();
    }
  }

  Ref array_;
  size_t bytes_;
  Get get_;
  Set set_;
};

template <typename Element, typename JavaArray>
std::shared_ptr<Array> heapArray(const Ref& array, void (JNIEnv::*get)(JavaArray, jsize, jsize, Element*),
                                 void (JNIEnv::*set)(JavaArray, jsize, jsize, const Element*)) {
  return std::make_shared<HeapArray<Element, JavaArray>>(array, get, set);
}

class FieldArray final : public Array {
 public:
  FieldArray(Field field, size_t bytes) : field_(std::move(field)), bytes_(bytes) {}

  size_t bytes() const override { return bytes_; }
  std::byte* stableAddress() override { return nullptr; }
  void read(size_t /*offset*/, std::span<std::byte> into) override {
    const ir::Bits bits = field_.readPrimitive();
    std::memcpy(into.data(), &bits, into.size());
  }
  void write(size_t /*offset*/, std::span<const std::byte> from) override {
    ir::Bits bits = 0;
    std::memcpy(&bits, from.data(), from.size());
    field_.writePrimitive(bits);
  }

 private:
  Field field_;
  size_t bytes_;
};

}  // namespace

std::shared_ptr<Array> ArrayTable::arrayOf(jobject object) {
  const LocalFrame frame;
  const Identity identity(Ref::weak(object));
  if (std::shared_ptr<Array> known = find(identity)) return known;
  std::shared_ptr<Array> array = add(identity);
  if (const auto matrix = std::dynamic_pointer_cast<Matrix>(array)) {
    splitWhatShares(matrix);
  } else if (array->stableAddress() == nullptr) {
    splitWhatShares(object);
  }
  return array;
}

std::shared_ptr<Array> ArrayTable::find(const Identity& identity) {
  const auto found = arrays_.find(identity);
  std::shared_ptr<Array> known = found != arrays_.end() ? found->second.lock() : nullptr;
  const auto* matrix = dynamic_cast<const Matrix*>(known.get());
  return matrix == nullptr || matrix->isCurrent() ? known : nullptr;
}

std::shared_ptr<Array> ArrayTable::add(const Identity& identity) {
  std::shared_ptr<Array> array = wrap(Ref(identity.object().get()));
  arrays_.erase(identity);
  arrays_[identity] = array;
  bytes_ += array->bytes();
  return array;
}

void ArrayTable::splitWhatShares(jobject array) {
  for (const std::weak_ptr<Matrix>& known : matrices_) {
    if (const auto matrix = known.lock(); matrix && matrix->parts().empty() && matrix->holds(array)) matrix->split();
  }
}

void ArrayTable::splitWhatShares(const std::shared_ptr<Matrix>& matrix) {
  std::erase_if(matrices_, [](const std::weak_ptr<Matrix>& known) { return known.expired(); });
  for (const std::weak_ptr<Matrix>& known : matrices_) {
    if (const auto other = known.lock(); other->parts().empty() && matrix->sharesRowsWith(*other)) other->split();
  }
  matrices_.push_back(matrix);
  const auto isItsRow = [&](const auto& entry) {
    const std::shared_ptr<Array> array = entry.second.lock();
    return array && !array->isMatrix() && matrix->holds(entry.first.object().get());
  };
  if (std::ranges::any_of(arrays_, isItsRow)) matrix->split();
}

void ArrayTable::splitOutdatedMatrices() {
  for (const std::weak_ptr<Matrix>& known : matrices_) {
    if (const auto matrix = known.lock(); matrix && !matrix->isCurrent()) matrix->split();
  }
}

std::shared_ptr<Matrix> ArrayTable::matrixOf(jobject matrix) {
  auto result = std::dynamic_pointer_cast<Matrix>(arrayOf(matrix));
  if (!result) fail(ErrorKind::Internal, "The rows of an array with one dimension were asked for");
  return result;
}

jobject ArrayTable::objectsWhere(const std::function<bool(const Array&)>& test) const {
  std::vector<const Ref*> chosen;
  for (const auto& [identity, known] : arrays_) {
    if (const std::shared_ptr<Array> array = known.lock(); array && test(*array)) chosen.push_back(&identity.object());
  }
  if (chosen.empty()) return nullptr;
  jclass element = checked(env()->FindClass("java/lang/Object"));
  jobjectArray objects = checked(env()->NewObjectArray(static_cast<jsize>(chosen.size()), element, nullptr));
  for (size_t i = 0; i < chosen.size(); ++i) {
    const LocalFrame frame;
    env()->SetObjectArrayElement(objects, static_cast<jsize>(i), env()->NewLocalRef(chosen[i]->get()));
  }
  return objects;
}

void ArrayTable::forgetUnused() {
  std::erase_if(arrays_, [](const auto& entry) { return entry.second.expired(); });
  bytes_ = 0;
  for (const auto& entry : arrays_) bytes_ += entry.second.lock()->bytes();
}

std::shared_ptr<Array> ArrayTable::wrap(const Ref& object) {
  if (const auto data = nativeDataOf(object.get())) return std::make_shared<NativeArray>(object, *data);
  const std::string type = nameOf(env()->GetObjectClass(object.get()));
  if (type.starts_with("[[") && !type.ends_with(';')) {
    return std::make_shared<Matrix>(object.get(), [this](jobject row) {
      const Identity identity(Ref::weak(row));
      const std::shared_ptr<Array> known = find(identity);
      return known ? known : add(identity);
    });
  }
  if (type == "[Z") return heapArray(object, &JNIEnv::GetBooleanArrayRegion, &JNIEnv::SetBooleanArrayRegion);
  if (type == "[B") return heapArray(object, &JNIEnv::GetByteArrayRegion, &JNIEnv::SetByteArrayRegion);
  if (type == "[C") return heapArray(object, &JNIEnv::GetCharArrayRegion, &JNIEnv::SetCharArrayRegion);
  if (type == "[S") return heapArray(object, &JNIEnv::GetShortArrayRegion, &JNIEnv::SetShortArrayRegion);
  if (type == "[I") return heapArray(object, &JNIEnv::GetIntArrayRegion, &JNIEnv::SetIntArrayRegion);
  if (type == "[J") return heapArray(object, &JNIEnv::GetLongArrayRegion, &JNIEnv::SetLongArrayRegion);
  if (type == "[F") return heapArray(object, &JNIEnv::GetFloatArrayRegion, &JNIEnv::SetFloatArrayRegion);
  if (type == "[D") return heapArray(object, &JNIEnv::GetDoubleArrayRegion, &JNIEnv::SetDoubleArrayRegion);
  fail(ErrorKind::Unsupported, "An object of the class {} cannot be copied to a device", type);
}

std::shared_ptr<Array> arrayOfInts(std::vector<int32_t> values) { return std::make_shared<OwnInts>(std::move(values)); }

std::shared_ptr<Array> arrayOfField(Field field, size_t bytes) {
  return std::make_shared<FieldArray>(std::move(field), bytes);
}

}  // namespace tornado::jni
