// What surrounds the user's source: definitions, extensions, includes and the compiler's log.
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>

#include "kernels.hpp"
#include "tests/support/scratch.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

using Source = OnJit;

template <class T>
std::vector<T> offset_by(int offset) {
  Array<T> a = make<T>({1, 2});
  CL("__kernel void add(__global real2* a, real more) { *a += (real)OFFSET + more; }")
      << TypeAs<T>("real") << a << Define("OFFSET", offset) << 100;
  return a.to_vector();
}

TEST_F(Source, ServesManyTypesAndConstantsAndBuildsOnceForEachSet) {
  shutdown();
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_EQ(offset_by<float>(10), (Floats{111, 112}));
    EXPECT_EQ(offset_by<double>(10), (std::vector<double>{111, 112}));
    EXPECT_EQ(offset_by<std::int32_t>(10), (Ints{111, 112}));
    EXPECT_EQ(offset_by<std::int32_t>(-10), (Ints{91, 92}));
    EXPECT_EQ(stats().kernels_built + stats().kernels_loaded, 4);
  }
}

TEST_F(Source, DefinitionsKeepTheirExactValuesAndTypesInAnyOrder) {
  constexpr const char* kSource = R"(
  __kernel void constants(__global double* reals, __global long* integers) {
    float room[COUNT];
    reals[0] = THIRD; reals[1] = TENTH; reals[2] = 1 / ZERO; reals[3] = 1-HUGE; reals[4] = 1-NEGATIVE;
  #if COUNT == 3
    integers[0] = LEAST; integers[1] = sizeof(room); integers[2] = sizeof(TENTH); integers[3] = sizeof(INT_LEAST);
  #endif
  })";
  std::vector definitions{Define("THIRD", 1.0 / 3),       Define("TENTH", 0.1f),          Define("ZERO", -0.0),
                          Define("HUGE", -HUGE_VALF),     Define("NEGATIVE", -1),         Define("LEAST", INT64_MIN),
                          Define("INT_LEAST", INT32_MIN), Define("COUNT", std::size_t{3})};
  for (int pass = 0; pass < 2; ++pass) {
    Arrayf64 reals = make(std::vector<double>(5));
    Arrayi64 integers = make(std::vector<std::int64_t>(4));
    CL call(kSource, reals, integers, GlobalWork(1));
    for (const Define& definition : definitions) call << definition;
    call.run();
    EXPECT_EQ(reals.to_vector(), (std::vector<double>{1.0 / 3, 0.1f, -HUGE_VAL, HUGE_VAL, 2}));
    EXPECT_EQ(integers.to_vector(), (std::vector<std::int64_t>{INT64_MIN, 12, 4, 4}));
    std::swap(definitions.front(), definitions.back());
  }
  EXPECT_LE(stats().kernels_built, 1);
}

TEST_F(Source, RefusesABadOrContradictoryDefinition) {
  for (const char* name : {"", "2X", "A B", "A\n#error"})
    expect_error<ArgumentError>([&] { CL(kScale) << Define(name, 1); }, "not an identifier");
  expect_error<ArgumentError>([] { CL(kScale) << Define("N", 1) << Define("N", 2); }, "N is defined twice");
  expect_error<ArgumentError>([] { CL(kScale) << TypeAs<float>("T") << TypeAs<double>("T"); }, "T is defined twice");
}

TEST_F(Source, NeedsNoPragmaForDoublesOrAtomics) {
  Arrayi32 narrow = make({0});
  Arrayi64 wide = make<std::int64_t>({0});
  CL(R"(__kernel void count(__global int* narrow, volatile __global long* wide, double step) {
          atom_max(narrow, (int)get_global_id(0));
          atom_add(wide, (long)step);
        })",
     narrow, wide, 0x1p40 + 1, GlobalWork(1000));
  EXPECT_EQ(narrow.read_scalar(), 999);
  EXPECT_EQ(wide.read_scalar(), 1000 * ((std::int64_t{1} << 40) + 1));
}

TEST_F(Source, IncludesRandom123) {
  Arrayu32 words = make(std::vector<std::uint32_t>(8));
  CL(R"(#include <Random123/philox.h>
        #include "Random123/threefry.h"
        #include <Random123/philox.h>
        __kernel void draw(__global uint* out) {
          const philox4x32_ctr_t counter = {{0}};
          const philox4x32_key_t short_key = {{0}};
          const threefry4x32_key_t long_key = {{0}};
          for (int i = 0; i < 4; ++i) {
            out[i] = philox4x32(counter, short_key).v[i];
            out[4 + i] = threefry4x32(counter, long_key).v[i];
          }
        })",
     words, GlobalWork(1));
  // Random123's known answers for a counter and key of zeros.
  EXPECT_EQ(words.to_vector(), (std::vector<std::uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8, 0x9c6ca96a,
                                                           0xe17eae66, 0xfc10ecd4, 0x5256a7d8}));
}

TEST_F(Source, RunsTheNewCodeWhenANestedIncludeChanges) {
  const Scratch folder;
  write_file(folder / "outer.h", "#pragma once\n#include \"inner.h\"\nint answer(void) { return ANSWER; }");
  const std::string include = "#include \"" + folder / "outer.h" + "\"\n";
  for (const int answer : {1, 2}) {
    write_file(folder / "inner.h", "#define ANSWER " + std::to_string(answer));
    Arrayi32 out = make({0});
    CL(include + include + "__kernel void ask(__global int* out) { *out = answer(); }") << out;
    EXPECT_EQ(out.read_scalar(), answer);
  }
}

TEST_F(Source, ANullPointerIsRefused) {
  const char* const missing = nullptr;
  EXPECT_THAT([&] { CL(missing) << 1; }, testing::ThrowsMessage<ArgumentError>(testing::HasSubstr("null pointer")));
}

TEST_F(Source, MoreThan16MiBIsRefusedHoweverItArrives) {
  const Scratch folder;
  const std::string half(9 << 20, ' '), kernel = "__kernel void k(int n) {}";
  write_file(folder / "half.h", half);
  // It has holes, and would not fit in memory.
  write_file(folder / "vast.h", "");
  std::filesystem::resize_file(folder / "vast.h", std::uintmax_t{1} << 40);
  const auto include = [&](const std::string& name) { return "#include \"" + folder / name + "\"\n"; };
  const std::array paddings{half + half, "#\n" + half + half, include("half.h") + half,
                            include("half.h") + include("half.h"), include("vast.h")};
  for (const std::string& padding : paddings) {
    EXPECT_THAT([&] { CL(padding + kernel) << 1 << GlobalWork(1); },
                testing::ThrowsMessage<BuildError>(testing::HasSubstr("passes 16777216 bytes")));
  }
}

void expect_log(const std::string& source, const std::string& place) {
  Arrayf32 a = make({1.0f});
  const auto build = [&] { CL(source) << a << Define("N", 1) << TypeAs<float>("real"); };
  EXPECT_THAT(build, testing::ThrowsMessage<BuildError>(
                         testing::AllOf(testing::HasSubstr(place), testing::HasSubstr("misspelt"))));
  EXPECT_EQ(a.read_scalar(), 1);
}

constexpr const char* kBroken = "__kernel void broken(__global real* a) { *a = misspelt; }";

TEST_F(Source, BuildErrorHasTheUsersLineNumbers) { expect_log(std::string("\n\n") + kBroken, "source:3:"); }

TEST_F(Source, BuildErrorCountsLinesAfterRandom123) {
  expect_log(std::string("\n#include <Random123/philox.h>\n\n") + kBroken, "source:4:");
}

TEST_F(Source, BuildErrorCountsLinesInAndAfterAnInclude) {
  const Scratch folder;
  write_file(folder / "good.h", "\n\n\n\n\n");
  write_file(folder / "bad.h", std::string("\n") + kBroken);
  expect_log("#include \"" + folder / "good.h" + "\"\n" + kBroken, "source:2:");
  expect_log("#include \"" + folder / "bad.h" + "\"\n", "bad.h:2:");
}

TEST_F(Source, BuildErrorCountsLinesAfterASkippedInclude) {
  const Scratch folder;
  write_file(folder / "good.h", "\n\n\n\n\n");
  expect_log("#if 0\n#include \"" + folder / "good.h" + "\"\n#include <Random123/philox.h>\n#endif\n" + kBroken,
             "source:5:");
}

TEST_F(Source, BuildErrorNamesAMissingInclude) {
  expect_error<BuildError>([] { CL("#include \"no_such_file.h\"\n") << 1; }, "no_such_file.h");
}

TEST_F(Source, WithoutAKernelIsRefused) {
  expect_error<ArgumentError>([] { CL("int helper(int x) { return x; }") << 1; }, "no kernel");
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
