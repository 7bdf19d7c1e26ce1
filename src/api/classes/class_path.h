// Class files from folders, jars and jmods. It serves many threads at once.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tornado::api {

class ClassPath {
 public:
  // Throws Error(InvalidArgument) if it is neither a folder nor an archive.
  void add(const std::string& path);
  // `name` is as in "a/b/C".
  std::optional<std::string> find(const std::string& name) const;

 private:
  struct Packed {
    uint32_t offset = 0;  // of its local header
    uint32_t packedBytes = 0;
    uint32_t bytes = 0;
    uint32_t checksum = 0;
    bool isDeflated = false;
  };
  struct Entry {
    std::string path;
    bool isFolder = false;
    std::map<std::string, Packed> classes;
  };

  static std::map<std::string, Packed> listArchive(const std::string& path);
  static std::string unpack(const std::string& path, const Packed& packed);

  std::vector<Entry> entries_;
};

}  // namespace tornado::api
