#include "api/classes/class_path.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "support/error.h"
#include "support/file.h"
#include "support/shared_library.h"

namespace tornado::api {
namespace {

// The records of a ZIP file, by the offsets that PKWARE's APPNOTE gives their fields.
class Archive {
 public:
  explicit Archive(const std::string& path) : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!file_) fail(ErrorKind::InvalidArgument, "Cannot read {}: {}", path, std::generic_category().message(errno));
    size_ = std::max<off_t>(lseek(file_.descriptor(), 0, SEEK_END), 0);
  }

  size_t size() const { return size_; }

  std::string read(size_t offset, size_t count) const {
    require(offset <= size_ && count <= size_ - offset);
    std::string bytes(count, '\0');
    require(pread(file_.descriptor(), bytes.data(), count, static_cast<off_t>(offset)) == std::ssize(bytes));
    return bytes;
  }

  template <typename T>
  T field(std::string_view record, size_t offset) const {
    require(offset + sizeof(T) <= record.size());
    T value;
    std::memcpy(&value, &record[offset], sizeof(T));
    return value;
  }

  void require(bool condition) const {
    if (!condition) fail(ErrorKind::InvalidArgument, "{} is not a jar, or is damaged", path_);
  }

 private:
  std::string path_;
  File file_;
  size_t size_ = 0;
};

// Through zlib's gzip functions, which need none of its structs and so no header to build with.
std::optional<std::string> inflate(const std::string& deflated, uint32_t checksum, uint32_t bytes) {
  static const SharedLibrary zlib("libz.so.1", SharedLibrary::Lifetime::Process);
  constexpr std::string_view kGzipHeader("\x1f\x8b\x08\0\0\0\0\0\0\xff", 10);
  const uint32_t trailer[] = {checksum, bytes};
  File file(memfd_create("class", MFD_CLOEXEC));
  if (!file || !file.writeAll(kGzipHeader) || !file.writeAll(deflated) ||
      !file.writeAll({reinterpret_cast<const char*>(trailer), sizeof(trailer)}) ||
      lseek(file.descriptor(), 0, SEEK_SET) != 0) {
    fail(ErrorKind::Unavailable, "Cannot unpack a class file: {}", std::generic_category().message(errno));
  }
  void* stream = zlib.require<void*(int, const char*)>("gzdopen")(file.release(), "rb");
  // One byte more, so that it goes on to the checksum.
  std::string contents(size_t{bytes} + 1, '\0');
  const int count = zlib.require<int(void*, void*, unsigned)>("gzread")(stream, contents.data(), bytes + 1);
  const bool isWhole = zlib.require<int(void*)>("gzclose")(stream) == 0 && std::cmp_equal(count, bytes);
  contents.pop_back();
  return isWhole ? std::optional(contents) : std::nullopt;
}

}  // namespace

void ClassPath::add(const std::string& path) {
  const std::string absolute = std::filesystem::absolute(path);
  std::error_code reportedByArchive;
  if (std::filesystem::is_directory(path, reportedByArchive)) {
    entries_.push_back({absolute, true});
  } else {
    entries_.push_back({absolute, false, listArchive(path)});
  }
}

std::optional<std::string> ClassPath::find(const std::string& name) const {
  const std::string file = name + ".class";
  for (const Entry& entry : entries_) {
    if (const auto found = entry.classes.find(file); found != entry.classes.end()) {
      return unpack(entry.path, found->second);
    }
    if (!entry.isFolder) continue;
    if (const File loose(open((entry.path + '/' + file).c_str(), O_RDONLY | O_CLOEXEC)); loose) return loose.readAll();
  }
  return std::nullopt;
}

std::map<std::string, ClassPath::Packed> ClassPath::listArchive(const std::string& path) {
  constexpr size_t kLongestEnd = 22 + 0xffff;
  constexpr size_t kHeaderBytes = 46;
  constexpr std::string_view kJmodFolder = "classes/";
  const Archive archive(path);
  const size_t tailStart = archive.size() - std::min(archive.size(), kLongestEnd);
  const std::string tail = archive.read(tailStart, archive.size() - tailStart);
  const size_t end = tail.rfind("PK\5\6");
  archive.require(end != std::string::npos);
  const auto directoryBytes = archive.field<uint32_t>(tail, end + 12);
  const size_t directoryStart = tailStart + end - directoryBytes;
  const std::string directory = archive.read(directoryStart, directoryBytes);
  // A jmod has a header of its own before the archive.
  const auto shift = static_cast<uint32_t>(directoryStart - archive.field<uint32_t>(tail, end + 16));

  std::map<std::string, Packed> classes;
  for (size_t at = 0; at < directory.size();) {
    const auto u2 = [&](size_t offset) { return archive.field<uint16_t>(directory, at + offset); };
    const auto u4 = [&](size_t offset) { return archive.field<uint32_t>(directory, at + offset); };
    const Packed packed{u4(42) + shift, u4(20), u4(24), u4(16), u2(10) != 0};
    std::string name = directory.substr(at + kHeaderBytes, u2(28));
    if (path.ends_with(".jmod") && name.starts_with(kJmodFolder)) name.erase(0, kJmodFolder.size());
    if (name.ends_with(".class")) classes.emplace(std::move(name), packed);
    at += kHeaderBytes + u2(28) + u2(30) + u2(32);
  }
  return classes;
}

std::string ClassPath::unpack(const std::string& path, const Packed& packed) {
  constexpr size_t kHeaderBytes = 30;
  constexpr uint32_t kLargestClass = 64 << 20;
  const Archive archive(path);
  const std::string header = archive.read(packed.offset, kHeaderBytes);
  archive.require(packed.bytes <= kLargestClass);
  const size_t start =
      packed.offset + kHeaderBytes + archive.field<uint16_t>(header, 26) + archive.field<uint16_t>(header, 28);
  std::string stored = archive.read(start, packed.packedBytes);
  if (!packed.isDeflated) return stored;
  const std::optional<std::string> contents = inflate(stored, packed.checksum, packed.bytes);
  archive.require(contents.has_value());
  return contents.value_or("");
}

}  // namespace tornado::api
