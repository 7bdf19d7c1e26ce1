#include "runtime/backends.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <climits>
#include <functional>
#include <utility>

#include "support/log.h"

namespace tornado::runtime {
namespace {

constexpr int kPreferredBackend = -1;

// These two have the same devices.
bool isNvidias(std::string_view backend) { return backend == "cuda" || backend == "ptx"; }

Words namedBackends(const Options& options) {
  Words names;
  for (const std::string& word : options.backends) {
    for (std::string& name : splitWords(toLowerCase(word), ",")) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
    }
  }
  return names;
}

Words wantedBackends(std::span<const BackendEntry> entries, const Options& options) {
  Words names = namedBackends(options);
  if (options.simulate.empty()) return names;
  // The simulator comes first, and has company only if that was named together with it.
  if (std::ranges::any_of(names, isNvidias)) {
    std::ranges::stable_partition(names, isNvidias);
    return names;
  }
  for (const std::string& name : names) {
    if (std::ranges::count(entries, name, &BackendEntry::name) == 0) {
      warn("tornado.backends names '{}', which this build does not have. Only the simulator is used", name);
    }
  }
  return {prefersPtx(options) ? "ptx" : "cuda"};
}

std::vector<BackendEntry> byPriority(std::span<const BackendEntry> entries, const Options& options) {
  std::vector<BackendEntry> sorted(entries.begin(), entries.end());
  // A GPU is listed once.
  std::erase_if(sorted,
                [&](const BackendEntry& entry) { return entry.name == (prefersPtx(options) ? "cuda" : "ptx"); });
  std::ranges::stable_sort(sorted, std::greater(), [&](const BackendEntry& entry) {
    if (entry.name == "cuda") return options.cudaPriority;
    if (entry.name == "ptx") return options.ptxPriority;
    if (entry.name == "opencl") return options.openClPriority;
    return entry.name == "cpu" ? options.cpuPriority : 0;
  });
  return sorted;
}

const BackendEntry& entryNamed(std::span<const BackendEntry> entries, std::string_view name) {
  std::vector<std::string_view> known;
  for (const BackendEntry& entry : entries) {
    if (entry.name == name) return entry;
    known.push_back(entry.name);
  }
  fail(ErrorKind::Unavailable, "The backend '{}' was asked for, but this build has only: {} (see tornado.backends)",
       name, fmt::join(known, ", "));
}

bool parseIndex(std::string_view text, int& index) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  return error == std::errc() && end == text.data() + text.size() && index >= 0;
}

DeviceId parseDevice(std::string_view setting, std::string_view text) {
  DeviceId id;
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos || !parseIndex(text.substr(0, colon), id.backend) ||
      !parseIndex(text.substr(colon + 1), id.device)) {
    fail(ErrorKind::InvalidArgument, "{} must be backend:device, such as 0:0, not '{}'", setting, text);
  }
  return id;
}

// Once in a process, and not if the CPU device was asked for.
void noteMissingGpu(const Backend* chosen, const Options& options) {
  if (chosen == nullptr || chosen->name != "cpu" || !options.backends.empty() || options.cpuPriority > 0) return;
  static std::atomic_flag said;
  if (said.test_and_set()) return;
  warn(
      "No GPU was found, so kernels run on the CPU device. `tornado doctor` says why, and TORNADO_BACKENDS=cpu chooses "
      "that device without this warning.");
}

}  // namespace

bool prefersPtx(const Options& options) {
  const Words names = namedBackends(options);
  if (const auto first = std::ranges::find_if(names, isNvidias); first != names.end()) return *first == "ptx";
#ifdef TORNADO_PREFERS_PTX
  return options.cudaPriority <= std::max(options.ptxPriority, 0);
#else
  return options.ptxPriority > std::max(options.cudaPriority, 0);
#endif
}

Backends::Backends(std::span<const BackendEntry> entries, const Options& options) {
  const Words wanted = wantedBackends(entries, options);
  backends_.reserve(entries.size());
  debug_ = options.debug;
  isUsersOrder_ = !wanted.empty() || options.cpuPriority != 0;
  for (const std::string& name : wanted) {
    const BackendEntry& entry = entryNamed(entries, name);
    try {
      backends_.push_back({name, entry.open()});
    } catch (const Error& error) {
      fail(error.kind(), "The backend '{}' was asked for, but is not available: {}", name, error.what());
    }
  }
  count_ = backends_.size();
  if (!wanted.empty()) return;

  candidates_ = byPriority(entries, options);
  while (tried_ < candidates_.size() && candidates_[tried_].mayHaveGpu == nullptr) tryNext();
  // Scripts rank CUDA over OpenCL on any machine. That is no wish to have OpenCL's CPU where CUDA is missing.
  if (options.cudaPriority != 0 || options.ptxPriority != 0 || options.openClPriority != 0) {
    const Backend* first = find(0);
    isUsersOrder_ |= first != nullptr && first->name == candidates_.front().name;
  }
}

void Backends::tryNext() const {
  const BackendEntry& entry = candidates_[tried_];
  try {
    backends_.push_back({std::string(entry.name), entry.open()});
    ++count_;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::InvalidArgument) throw;
    problems_.push_back(fmt::format("The backend '{}' is not available: {}", entry.name, error.what()));
    if (error.kind() != ErrorKind::Unavailable) {
      warn("{}", problems_.back());
    } else if (debug_) {
      note("{}", problems_.back());
    }
  }
  ++tried_;
}

const Backend* Backends::find(int index) const {
  const auto wanted = static_cast<size_t>(index);
  if (wanted >= count_) {
    const std::scoped_lock lock(mutex_);
    while (wanted >= count_ && tried_ < candidates_.size()) tryNext();
  }
  return wanted < count_ ? &backends_[wanted] : nullptr;
}

const std::vector<Backend>& Backends::all() const {
  find(INT_MAX);
  return backends_;
}

int Backends::preferred() const {
  if (isUsersOrder_) return 0;
  if (const int known = preferred_; known >= 0) return known;
  const std::scoped_lock lock(mutex_);
  const auto mayHaveGpu = [](const BackendEntry& entry) { return entry.mayHaveGpu == nullptr || entry.mayHaveGpu(); };
  for (int index = 0;; ++index) {
    const auto untried = std::span(candidates_).subspan(tried_);
    if (std::cmp_equal(index, backends_.size()) && std::ranges::none_of(untried, mayHaveGpu)) break;
    const Backend* backend = find(index);
    if (backend == nullptr) break;
    if (backend->devices.front()->info().kind == DeviceKind::Gpu) return preferred_ = index;
  }
  const auto cpu = std::ranges::find(backends_, "cpu", &Backend::name);
  return preferred_ = cpu == backends_.end() ? 0 : static_cast<int>(cpu - backends_.begin());
}

Device& Backends::device(DeviceId id) const {
  const Backend* found = find(id.backend);
  if (found == nullptr) {
    if (backends_.empty()) fail(ErrorKind::Unavailable, "There is no device.\n{}", fmt::join(problems_, "\n"));
    throw NoSuchDevice(true, fmt::format("There is no backend {}: the last is {}. `tornado --devices` lists them.",
                                         id.backend, backends_.size() - 1));
  }
  const Backend& backend = *found;
  if (id.device < 0 || std::cmp_greater_equal(id.device, backend.devices.size())) {
    throw NoSuchDevice(false, fmt::format("There is no device {0}:{1}: the last of the backend '{2}' is {0}:{3}.",
                                          id.backend, id.device, backend.name, backend.devices.size() - 1));
  }
  return *backend.devices[id.device];
}

DeviceId defaultDevice(const Options& options, const Backends* backends) {
  if (!options.unitTestDevice.empty()) return parseDevice("tornado.unittests.device", options.unitTestDevice);
  if (options.backend != kPreferredBackend) return {options.backend, options.device};
  if (backends == nullptr) return {0, options.device};
  if (options.expectGpu) noteMissingGpu(backends->find(backends->preferred()), options);
  return {backends->preferred(), options.device};
}

DeviceId chooseDevice(const Settings& settings, const Options& options, std::string_view graph, std::string_view task,
                      const Backends* backends) {
  for (const std::string& name : {fmt::format("{}.{}.device", graph, task), fmt::format("{}.device", graph)}) {
    // For a graph named "tornado", these would be our own options.
    if (name == "tornado.device") continue;
    const auto found = settings.find(name);
    if (found != settings.end() && !found->second.empty()) return parseDevice(name, found->second);
  }
  return defaultDevice(options, backends);
}

}  // namespace tornado::runtime
