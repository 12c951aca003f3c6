// The disk cache's files: their key, their checksum, the cap and a full disk.
#include <sys/resource.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "jit/device/device.hpp"
#include "jit/device/disk_cache.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

namespace fs = std::filesystem;
using detail::jit::DiskCache;

class CacheEntry : public testing::Test {
 protected:
  CacheEntry() { cache.set_folder(folder.path()); }

  std::vector<fs::path> files() const { return {fs::directory_iterator(folder.path()), {}}; }
  std::string binary(const std::string& key) { return cache.find(key).value_or(DiskCache::Entry{"none"}).binary; }

  /// File times are coarse, so the order of use is made plain.
  void let_an_hour_pass() const {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }

  const Scratch folder;
  DiskCache cache{3500};
};

TEST_F(CacheEntry, IsKeyedOnSourceOptionsDeviceAndDriver) {
  using detail::jit::DeviceFacts;
  const DeviceFacts real = detail::jit::choose_device(Options().device).device;
  const auto builds = [&](const DeviceFacts& facts, const std::string& comment, const std::string& options) {
    const auto device = std::make_shared<detail::jit::Device>(facts);
    device->configure(0, folder.path());
    reset_stats();
    device->build({"__kernel void one(__global int* a) { *a = 1; }" + comment, options});
    return stats().kernels_built == 1;
  };
  EXPECT_TRUE(builds(real, "", ""));
  EXPECT_FALSE(builds(real, "", ""));
  EXPECT_TRUE(builds(real, "// other", ""));
  EXPECT_TRUE(builds(real, "", "-cl-mad-enable"));
  for (std::string DeviceFacts::* field : std::initializer_list<std::string DeviceFacts::*>{
           &DeviceFacts::name, &DeviceFacts::platform, &DeviceFacts::driver}) {
    DeviceFacts other = real;
    other.*field += " 2";
    EXPECT_TRUE(builds(other, "", "")) << other.*field;
  }
}

TEST_F(CacheEntry, IsRefusedAtEveryShorterLengthAndForEveryFlippedBit) {
  const std::string bytes("bi\0nary", 7);
  cache.store("key", {bytes, "notes"});
  const fs::path file = files().at(0);
  const std::string whole = read_file(file);
  for (std::size_t k = 0; k < whole.size(); ++k) {
    write_file(file, whole.substr(0, k));
    EXPECT_EQ(binary("key"), "none") << "cut at " << k;
    std::string flipped = whole;
    flipped[k] = static_cast<char>(flipped[k] ^ (1 << k % 8));
    write_file(file, flipped);
    EXPECT_EQ(binary("key"), "none") << "flipped at " << k;
  }
  write_file(file, whole);
  EXPECT_EQ(binary("key"), bytes);
}

TEST_F(CacheEntry, OfAnotherKeyUnderTheSameNameIsRefused) {
  cache.store("first", {"1"});
  const fs::path file = files().at(0);
  const std::string whole = read_file(file);
  fs::remove(file);
  cache.store("second", {"2"});
  write_file(files().at(0), whole);
  EXPECT_EQ(binary("second"), "none");
}

TEST_F(CacheEntry, IsNeverSeenHalfWritten) {
  const std::string ones(1000, '1'), twos(900, '2');
  cache.store("key", {ones});
  std::thread writer([&] {
    for (int k = 0; k < 300; ++k) cache.store("key", {k % 2 == 0 ? twos : ones});
  });
  for (int k = 0; k < 1000; ++k) EXPECT_THAT(binary("key"), testing::AnyOf(ones, twos));
  writer.join();
  EXPECT_EQ(files().size(), 1);
}

TEST_F(CacheEntry, ThatWasUsedLongestAgoGoesAtTheCap) {
  const std::string bytes(1000, 'x');
  for (const char* key : {"a", "b", "c"}) {
    cache.store(key, {bytes});
    let_an_hour_pass();
  }
  EXPECT_EQ(binary("a"), bytes);
  let_an_hour_pass();
  cache.store("d", {bytes});
  EXPECT_EQ(binary("b"), "none");
  for (const char* key : {"a", "c", "d"}) EXPECT_EQ(binary(key), bytes) << key;
  EXPECT_LE(DiskCache::usage(folder.path()).bytes, 3500);
}

TEST_F(CacheEntry, ThatIsLargerThanTheCapDoesNotPushTheOthersOut) {
  cache.store("small", {"1"});
  let_an_hour_pass();
  cache.store("large", {std::string(4000, 'x')});
  EXPECT_EQ(binary("large"), "none");
  EXPECT_EQ(binary("small"), "1");
}

TEST_F(CacheEntry, IsAllThatClearingRemoves) {
  write_file(folder / "thesis.tex", std::string(9000, 'x'));
  cache.store("key", {"1"});
  EXPECT_EQ(DiskCache::usage(folder.path()).entries, 1);
  DiskCache::shrink(folder.path(), 0);
  EXPECT_THAT(files(), testing::ElementsAre(folder / "thesis.tex"));
}

// A limit on the size of files stands in for a full disk.
const Scenario kFullDisk("full disk", [] {
  const Scratch folder;
  DiskCache cache;
  cache.set_folder(folder.path());
  std::signal(SIGXFSZ, SIG_IGN);
  const rlimit limit{10'000, 10'000};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  for (const char* key : {"a", "b"}) cache.store(key, {std::string(20'000, 'x')});
  EXPECT_TRUE(fs::is_empty(folder.path()));
});

TEST_F(CacheEntry, ThatDoesNotFitOnTheDiskGivesOneWarningAndLeavesNoFile) {
  EXPECT_THAT(run(kFullDisk).lines("steep warning"), testing::ElementsAre(testing::HasSubstr("No space left")));
}

}  // namespace
}  // namespace steep::test
