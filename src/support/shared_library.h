// Shared libraries that are opened at run time, so that one binary serves machines with and without them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tornado {

// Its symbols are not made visible to other libraries.
class SharedLibrary {
 public:
  enum class Lifetime {
    Object,   // unloaded with the last SharedLibrary for it
    Process,  // never unloaded, as a library with threads or exit handlers of its own needs
  };

  // `place` is a path, or a bare file name for the system's loader to look up.
  // Throws Error(Unavailable) with the loader's reason.
  explicit SharedLibrary(const std::string& place, Lifetime lifetime = Lifetime::Object);

  // The first of `places` that loads. Throws Error(Unavailable) that names `what`, each place and why it failed.
  static SharedLibrary openFirst(std::string_view what, std::span<const std::string> places,
                                 Lifetime lifetime = Lifetime::Object);

  // The file that was loaded.
  const std::string& path() const { return path_; }

  // Null if the library has no such symbol.
  template <typename T = void>
  T* find(const char* symbol) const {
    return reinterpret_cast<T*>(address(symbol));
  }

  // Throws Error(Unavailable), naming the library and the symbol, if there is none.
  template <typename T = void>
  T* require(const char* symbol) const {
    return reinterpret_cast<T*>(requiredAddress(symbol));
  }

 private:
  struct Close {
    void operator()(void* handle) const;
  };

  void* address(const char* symbol) const;
  void* requiredAddress(const char* symbol) const;

  std::unique_ptr<void, Close> handle_;
  std::string path_;
};

// The file of the library in this process that has this soname, or empty if none has. Loads nothing.
std::string loadedLibraryPath(const std::string& soname);

// The absolute folder of the library or program that this code is linked into.
std::string ownFolder();

}  // namespace tornado
