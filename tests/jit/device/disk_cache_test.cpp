// The disk cache as programs meet it: what a later process builds, and what it says.
#include <cstdlib>
#include <filesystem>
#include <list>

#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Builds two programs. The inline one has a signature that only a probe can give.
void work() {
  constexpr const char* kSource = R"(
  typedef ushort Count;
  typedef struct { float gain, offset; } Affine;
  __kernel void apply(__global float* a, Affine map, Count times) {
    for (int k = 0; k < times; ++k) a[get_global_id(0)] = map.gain * a[get_global_id(0)] + map.offset;
  })";
  Arrayf32 a = make({1.0f, 2.0f}) + 1;
  CL(kSource, a, std::array{2.0f, 1.0f}, 2);
  EXPECT_THAT(a.to_vector(), ElementsAre(11, 15));
  expect_error<ArgumentError>([&] { CL(kSource, a, std::array{2.0f}, 2); }, "'Affine map' takes 8 bytes");
  expect_error<ArgumentError>([&] { CL(kSource, a, std::array{2.0f, 1.0f}, 70000); }, "'Count times' cannot hold");
}

const Scenario kWork("work", work);

const Scenario kIncluding("including", [] {
  Arrayi32 out = make({0});
  CL("#include \"" + std::string(std::getenv("HEADER")) +
     "\"\n__kernel void ask(__global int* a) { *a = TENS + ONES; }")
      << out << Define("ONES", std::stoi(std::getenv("ONES")));
  std::printf("answer %d\n", out.read_scalar());
});

const Scenario kMoving("moving", [] {
  fs::current_path(std::getenv("FOLDER"));
  ASSERT_TRUE(current_device());
  fs::current_path("/");
  work();
});

class CacheOnDisk : public testing::Test {
 protected:
  std::vector<fs::path> entries() const { return {fs::directory_iterator(cache), {}}; }

  void expect_work(std::uint64_t built, std::uint64_t loaded) {
    const Outcome outcome = run(kWork, variables);
    EXPECT_EQ(outcome.stats.kernels_built, built);
    EXPECT_EQ(outcome.stats.kernels_loaded, loaded);
    EXPECT_THAT(outcome.lines("steep"), IsEmpty());
  }

  void expect_one_warning(const std::string& problem) {
    const Outcome outcome = run(kWork, variables);
    EXPECT_THAT(outcome.lines("steep warning"), ElementsAre(HasSubstr(problem)));
    EXPECT_EQ(outcome.stats.kernels_built, 2);
  }

  const Scratch folder;
  const std::string cache = folder / "cache";
  Variables variables{{"STEEP_CACHE_DIR", cache}};
};

TEST_F(CacheOnDisk, ASecondProcessBuildsNothingAndStillChecksInlineArguments) {
  expect_work(2, 0);
  expect_work(0, 2);
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
}

TEST_F(CacheOnDisk, AChangedIncludeOrDefinitionRunsTheNewCode) {
  variables["HEADER"] = folder / "tens.h";
  const auto expect = [&](const std::string& tens, const std::string& ones, std::uint64_t built) {
    write_file(variables["HEADER"], "#define TENS " + tens + "0\n");
    variables["ONES"] = ones;
    const Outcome outcome = run(kIncluding, variables);
    EXPECT_THAT(outcome.lines("answer"), ElementsAre("answer " + tens + ones));
    EXPECT_EQ(outcome.stats.kernels_built, built);
  };
  expect("1", "1", 1);
  expect("2", "1", 1);
  expect("2", "2", 1);
  expect("1", "1", 0);
}

TEST_F(CacheOnDisk, AnotherKernelShapeIsBuiltAgain) {
  variables["STEEP_KERNEL_SHAPE"] = "cpu";
  expect_work(2, 0);
  variables["STEEP_KERNEL_SHAPE"] = "gpu";
  expect_work(1, 1);
}

TEST_F(CacheOnDisk, DamagedEntriesAreRebuiltAndMended) {
  expect_work(2, 0);
  const std::vector<fs::path> files = entries();
  ASSERT_EQ(files.size(), 2);
  fs::resize_file(files[0], fs::file_size(files[0]) - 1);
  std::string bytes = read_file(files[1]);
  bytes[bytes.size() - 100] ^= 4;
  write_file(files[1], bytes);
  expect_work(2, 0);
  expect_work(0, 2);
}

TEST_F(CacheOnDisk, FourColdProcessesShareAFolder) {
  std::list<Process> processes;
  for (int k = 0; k < 4; ++k) processes.emplace_back(kWork, variables);
  for (const Process& process : processes) {
    const Outcome outcome = process.wait();
    EXPECT_TRUE(outcome.succeeded) << outcome.output;
    EXPECT_THAT(outcome.lines("steep"), IsEmpty());
  }
  EXPECT_EQ(entries().size(), 2);
  expect_work(0, 2);
}

TEST_F(CacheOnDisk, AFolderThatCannotBeMadeGivesOneWarning) {
  write_file(cache, "a file");
  expect_one_warning("not a folder");
  variables["STEEP_CACHE_DIR"] = cache + "/below";
  expect_one_warning(cache + "/below");
}

TEST_F(CacheOnDisk, AFolderThatOthersCanWriteToIsNotTrusted) {
  expect_work(2, 0);
  fs::permissions(cache, fs::perms::others_write, fs::perm_options::add);
  expect_one_warning("others can write to it");
}

TEST_F(CacheOnDisk, LivesUnderXdgCacheHomeByDefault) {
  run(kWork, {{"STEEP_CACHE_DIR", ""}, {"XDG_CACHE_HOME", cache}});
  variables["STEEP_CACHE_DIR"] = cache + "/steep/";
  expect_work(0, 2);
}

TEST_F(CacheOnDisk, OffKeepsNothing) {
  variables["STEEP_CACHE_DIR"] = "OFF";
  variables["FOLDER"] = folder.path();
  EXPECT_EQ(run(kMoving, variables).stats.kernels_built, 2);
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(CacheOnDisk, ARelativeFolderStaysPutWhenTheProgramMoves) {
  EXPECT_THAT(run(kMoving, {{"STEEP_CACHE_DIR", "cache"}, {"FOLDER", folder.path()}}).lines("steep"), IsEmpty());
  expect_work(0, 2);
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
