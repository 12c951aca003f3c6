// Text that must stay text, and input past a limit.
#include <unistd.h>

#include <steep/opencl.hpp>

#include "core/support/text.hpp"
#include "jit/device/disk_cache.hpp"
#include "jit/device/module.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/context.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tools.hpp"

namespace steep::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(OutsideText, IsShownAsItIsOnlyIfItIsPrintableUtf8) {
  EXPECT_EQ(detail::printable("caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80"),
            "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80");
  EXPECT_EQ(detail::printable("a\n\x1b[0m\x7f"), R"(a\x0a\x1b[0m\x7f)");
  // Latin-1, an overlong slash, a surrogate, a control character of two bytes, and a character that is cut short.
  EXPECT_EQ(detail::printable("\xe9 \xc0\xaf \xed\xa0\x80 \xc2\x9b \xe2\x82"),
            R"(\xe9 \xc0\xaf \xed\xa0\x80 \xc2\x9b \xe2\x82)");
}

const Scenario kOddSite("odd site", [] {
  EXPECT_EQ(sum(make({1, 2})).read_scalar(detail::Site("caf\xe9\nsteep warning: forged", 7)), 3);
});

TEST(OutsideText, CannotForgeALineOfTheLogOrSpoilTheProfile) {
  const Scratch folder;
  const Outcome outcome = run(kOddSite, {{"STEEP_LOG", "schedule"}, {"STEEP_PROFILE", folder / "run.json"}});
  EXPECT_THAT(outcome.lines("steep warning"), ElementsAre());
  EXPECT_THAT(outcome.lines("steep schedule"), ElementsAre(HasSubstr(R"(caf\xe9\x0asteep warning: forged:7)")));
  EXPECT_THAT(read_file(folder / "run.json"), HasSubstr(R"(caf\ufffd\nsteep)"));
}

TEST(OutsideText, InAPathNamesNoOtherFile) {
  const Scratch folder;
  write_file(folder / "keep.txt", "kept");
  const std::string path = folder / std::string("keep.txt\0.npy", 13);
  expect_error<FileError>([&] { save_npy(path, make({1})); }, R"(keep.txt\x00.npy: a path cannot hold a NUL)");
  expect_error<FileError>([&] { return load_npy<int>(path); }, "NUL");
  EXPECT_EQ(read_file(folder / "keep.txt"), "kept");
}

TEST(OutsideText, InTheFolderOfAHeaderIsNoSyntax) {
  const Scratch folder;
  // A trigraph for a backslash, and a line's end.
  const std::string odd = folder /
                          "a\rb?"
                          "?";
  fs::create_directory(odd);
  write_file(odd + "/u.cl", "#define SEVEN 7\n");
  fs::create_directory_symlink(odd, folder / "link");
  Arrayi32 a = make({0});
  CL("#include \"" + folder / "link/u.cl" + "\"\n__kernel void k(__global int* a) { *a = SEVEN; }") << a;
  EXPECT_EQ(a.read_scalar(), 7);
}

class CacheFolder : public testing::Test {
 protected:
  CacheFolder() {
    cache.set_folder(folder);
    cache.store("key", {"code"});
    entry = *fs::directory_iterator(folder);
  }
  const Scratch scratch;
  const fs::path folder = scratch / "made/for/it";
  detail::jit::DiskCache cache;
  fs::path entry;
};

TEST_F(CacheFolder, IsPrivateWithTheFoldersMadeForIt) {
  for (const fs::path& made : {folder, folder.parent_path(), folder.parent_path().parent_path()})
    EXPECT_EQ(fs::status(made).permissions(), fs::perms::owner_all) << made;
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CacheFolder, IsGivenUpWhenOthersCanLaterWriteToIt) {
  ASSERT_TRUE(cache.find("key"));
  fs::permissions(folder, fs::perms::all);
  EXPECT_FALSE(cache.find("key"));
  cache.store("other", {"code"});
  EXPECT_EQ(detail::jit::DiskCache::usage(folder).entries, 1U);
}

TEST_F(CacheFolder, GivesNoEntryThatAnotherUserCouldHaveWritten) {
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  EXPECT_FALSE(cache.find("key"));
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::remove);
  ASSERT_TRUE(cache.find("key"));
  fs::rename(entry, scratch / "elsewhere");
  fs::create_symlink(scratch / "elsewhere", entry);
  EXPECT_FALSE(cache.find("key"));
  fs::rename(scratch / "elsewhere", entry);
  // Only root can give a file away.
  const bool given_away = chown(entry.c_str(), geteuid() + 1, getegid()) == 0;
  EXPECT_EQ(cache.find("key").has_value(), !given_away);
}

TEST(PastALimit, HeadersThatIncludeEachOtherAreRefused) {
  const Scratch folder;
  std::string includes = "//" + std::string(4000, 'x') + '\n';
  for (int k = 0; k < 40; ++k) {
    write_file(folder / fmt::format("{}.h", k), fmt::format("#ifndef H{0}\n#define H{0}\n{1}#endif\n", k, includes));
    includes += fmt::format("#include \"{}/{}.h\"\n", folder.path(), k);
  }
  expect_error<BuildError>([&] { CL(includes + "__kernel void k() {}", GlobalWork(1)).run(); }, "#pragma once");
}

TEST(PastALimit, AKernelsOwnLocalMemoryIsRefused) {
  constexpr const char* kGreedy = R"(
  __kernel void k(__global int* a) {
    __local int large[1 << 24];
    large[a[0]] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[0] = large[a[1]];
  })";
  std::string modest = kGreedy;
  modest.replace(modest.find("24"), 2, "10");
  if (detail::require_jit()->device().build({modest})->kernel("k").own_local_memory == 0)
    STEEP_SKIP_OUTSIDE_CI("this driver does not report a kernel's local memory");

  Arrayi32 a = make({0, 0});
  // Some drivers refuse it themselves, when they build it.
  EXPECT_THAT([&] { CL(kGreedy, a).run(); },
              testing::AnyOf(testing::ThrowsMessage<ArgumentError>(HasSubstr("bytes of local memory")),
                             testing::Throws<BuildError>()));
  EXPECT_THAT(a.to_vector(), ElementsAre(0, 0));
}

TEST(PastALimit, ABufferThatCannotBeReadIsNotAdopted) {
  for (const cl_mem_flags flags : {cl_mem_flags{CL_MEM_WRITE_ONLY}, cl_mem_flags{CL_MEM_HOST_NO_ACCESS}}) {
    cl_mem buffer = clCreateBuffer(opencl::context(), flags, 64, nullptr, nullptr);
    expect_error<ArgumentError>([&] { return opencl::adopt<float>(buffer, 16); }, "flags");
    clReleaseMemObject(buffer);
  }
}

TEST(PastALimit, LoopsCannotTakeMoreDrawsThanAGeneratorHas) {
  RNGf32 rng;
  Arrayf32 x = 0;
  const auto innermost = [&](auto) { x += rng_normal_make(rng, 1); };
  const auto middle = [&](auto) { for_range(0, 16, innermost, x); };
  const auto outer = [&](auto) { for_range(0, 1 << 30, middle, x); };
  expect_error<ArgumentError>([&] { for_range(0, 1 << 30, outer, x); }, "2^64 draws");
  EXPECT_EQ(rng.position(), 0U);
}

TEST(PastALimit, SobolPointsEndAtTwoToThe32) {
  const Sobol sobol(1);
  const std::vector<float> six = sobol.uniform<float>(3, 6).to_vector();
  EXPECT_THAT(sobol.skipping(1).skipping(3).uniform<float>(3, 2).to_vector(), ElementsAre(six[4], six[5]));
  EXPECT_EQ(sobol.skipping(UINT32_MAX).uniform<float>(3, 1).size(), 1U);
  expect_error<ArgumentError>([&] { return sobol.skipping(UINT32_MAX).uniform<float>(3, 2); }, "after 4294967295");
  expect_error<ArgumentError>([&] { return sobol.skipping(SIZE_MAX).skipping(2).uniform<float>(3, 1); }, "2^32");
}

TEST(PastALimit, ALoopOverTooManyArraysIsInterpretedUnlessTheJitIsDemanded) {
  std::vector<Arrayi32> terms;
  terms.reserve(100);
  for (int k = 0; k < 100; ++k) terms.push_back(make(std::vector<int>(8000, k)));
  Arrayi32 total = 0;
  const auto add_all = [&](auto pass) {
    for (const Arrayi32& term : terms) total += term * cast<int>(pass);
  };
  for_range(0, 4, add_all, total);
  {
    const UseEngine jit(Engine::Jit);
    expect_error<ArgumentError>([&] { total.to_vector(); }, "55 arrays");
  }
  const UseEngine automatic(Engine::Auto);
  EXPECT_THAT(total.to_vector(), testing::Each(6 * 4950));
}

}  // namespace
}  // namespace steep::test
