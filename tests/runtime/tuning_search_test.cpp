// The search, on a bench whose times and clock the test makes up; and the records that keep what it finds.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "runtime/tuning/records.h"
#include "runtime/tuning/search.h"
#include "support/scratch.h"

namespace tornado::runtime {
namespace {

using passes::Decisions;
using Taken = std::vector<int>;

constexpr int64_t kNanosToBuild = 1'000'000;

// Nest 0 chooses a height and a width, and nest 1 a depth.
class PretendBench final : public Bench {
 public:
  using Timer = std::function<std::optional<int64_t>(const Taken&)>;

  explicit PretendBench(Timer timer) : timer_(std::move(timer)) {}

  SearchState search(int64_t deadline = INT64_MAX, const std::vector<int>& nests = {0, 1}) {
    return runtime::search(*this, schedule({{}, {}}), nests, deadline, [](const SearchState&) {});
  }

  static Taken takenBy(const Candidate& candidate) {
    const auto& nests = candidate.nests();
    return {nests[0].decisions[0].taken, nests[0].decisions[1].taken, nests[1].decisions[0].taken};
  }

  std::unique_ptr<Candidate> schedule(const std::vector<Decisions>& decisions) override {
    auto candidate = std::make_unique<Pretender>(*this);
    const std::array<std::vector<Taken>, 2> questions{{{{4, 2, 8}, {16, 32}}, {{1, 2, 2}}}};
    for (size_t nest = 0; nest < questions.size(); nest++) {
      const passes::Chooser choose = passes::repeat(decisions[nest]);
      passes::NestReport& report = candidate->reports.emplace_back();
      for (const Taken& options : questions[nest]) {
        report.decisions.push_back({options, choose(options)});
        report.schedule.push_back({"unroll", {std::to_string(report.decisions.back().taken)}});
      }
    }
    return candidate;
  }

  void build(std::span<const std::unique_ptr<Candidate>> candidates) override {
    for (const auto& candidate : candidates) built.push_back(takenBy(*candidate));
    clock_ += kNanosToBuild * std::ssize(candidates);
  }

  int64_t now() override { return clock_; }

  std::vector<Taken> built;

 private:
  struct Pretender final : Candidate {
    explicit Pretender(PretendBench& bench) : bench(bench) {}
    const std::vector<passes::NestReport>& nests() const override { return reports; }
    std::optional<int64_t> time() override {
      const std::optional<int64_t> nanos = bench.timer_(takenBy(*this));
      bench.clock_ += nanos.value_or(0);
      return nanos;
    }

    PretendBench& bench;
    std::vector<passes::NestReport> reports;
  };

  Timer timer_;
  int64_t clock_ = 0;
};

int64_t tallerAndDeeperIsFaster(const Taken& taken) { return 8000 / taken[0] + 2000 / taken[2]; }

TEST(TuningSearch, ChangesOneDecisionAtATimeAndBuildsNoScheduleTwice) {
  PretendBench bench(tallerAndDeeperIsFaster);
  const SearchState state = bench.search();
  EXPECT_EQ(PretendBench::takenBy(*state.best), (Taken{8, 16, 2}));
  EXPECT_EQ(bench.built, (std::vector<Taken>{{2, 16, 1}, {8, 16, 1}, {8, 16, 2}, {8, 32, 2}, {4, 16, 2}, {2, 16, 2}}));
  EXPECT_EQ(state.tried, 7);
  EXPECT_DOUBLE_EQ(state.speedUp, 2);
  EXPECT_EQ(state.nanos, 2000);
  EXPECT_FALSE(state.isCutShort);
}

TEST(TuningSearch, GoesRoundAgainForAGainThatAnotherOpensUp) {
  PretendBench bench([](const Taken& taken) { return taken[1] == 16 ? 1000 : taken[0] == 2 ? 500 : 800; });
  EXPECT_EQ(PretendBench::takenBy(*bench.search().best), (Taken{2, 32, 1}));
}

TEST(TuningSearch, LeavesOtherNestsAlone) {
  PretendBench bench(tallerAndDeeperIsFaster);
  EXPECT_EQ(PretendBench::takenBy(*bench.search(INT64_MAX, {1}).best), (Taken{4, 16, 2}));
}

TEST(TuningSearch, SeldomTakesNoiseForAGainAndSeldomMissesOneAboveIt) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same noise in every run
  int fooled = 0;
  int found = 0;
  for (int i = 0; i < 100; i++) {
    PretendBench alike([&](const Taken&) { return 1000 + random() % 200; });
    fooled += alike.search().speedUp > 1 ? 1 : 0;
    PretendBench wider([&](const Taken& taken) { return (taken[1] == 32 ? 750 : 1000) + random() % 200; });
    found += PretendBench::takenBy(*wider.search().best)[1] == 32 ? 1 : 0;
  }
  EXPECT_LE(fooled, 400 / 60) << "of four rivals in each search";
  EXPECT_EQ(found, 100);
}

TEST(TuningSearch, PassesOverWhatCannotRun) {
  PretendBench bench(
      [](const Taken& taken) { return taken[0] == 8 ? std::nullopt : std::optional(tallerAndDeeperIsFaster(taken)); });
  EXPECT_EQ(PretendBench::takenBy(*bench.search().best), (Taken{4, 16, 2}));
}

TEST(TuningSearch, StopsAtTheDeadlineWithWhatItHas) {
  PretendBench bench(tallerAndDeeperIsFaster);
  const SearchState state = bench.search(5 * kNanosToBuild / 2);
  EXPECT_TRUE(state.isCutShort);
  EXPECT_EQ(PretendBench::takenBy(*state.best), (Taken{8, 16, 1}));
  EXPECT_EQ(bench.built.size(), 3);
}

class Records : public testing::Test {
 protected:
  const test::Scratch folder;
  KernelCache cache{folder.path()};
  const DeviceInfo device{.name = "one", .computeUnits = 4};
  const TuningRecord record{{{{4, 2, 8}, 8}, {{1, 0}, 1}}, 5};
};

TEST_F(Records, ReachLaterRunsOnTheSameDevice) {
  EXPECT_FALSE(TuningRecords(cache).hasAnyFor(device));
  TuningRecords(cache).store(device, "nest", record);
  TuningRecords later(cache);
  EXPECT_TRUE(later.hasAnyFor(device));
  EXPECT_EQ(later.find(device, "nest"), record);
  EXPECT_EQ(later.find(device, "another nest"), std::nullopt);
  const DeviceInfo larger{.name = "one", .computeUnits = 8};
  EXPECT_FALSE(later.hasAnyFor(larger));
  EXPECT_EQ(later.find(larger, "nest"), std::nullopt);
}

TEST_F(Records, ServeThisRunWithoutACache) {
  KernelCache none(folder.path(), 0);
  TuningRecords records(none);
  records.store(device, "nest", record);
  EXPECT_EQ(records.find(device, "nest"), record);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Records, ThatAreDamagedAreMisses) {
  TuningRecords(cache).store(device, "nest", record);
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder.path()), {});
  for (const auto& file : files) std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_EQ(TuningRecords(cache).find(device, "nest"), std::nullopt);
  // And with a checksum that fits.
  for (const char* text : {"", "x", "0", "0\n3 of 4 2\n", "0\n4 of\n", "0\n4 in 4\n", "0\n4 of 4 x\n"}) {
    for (const auto& file : files) cache.store(file.stem(), text);
    EXPECT_EQ(TuningRecords(cache).find(device, "nest"), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace tornado::runtime
