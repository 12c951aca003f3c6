// A build does no more than it must, and means the same as with all of the driver's declarations.
#include <filesystem>
#include <fstream>

#include "jit/device/builtins.hpp"
#include "jit/engine/build_kernels.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

using testing::ElementsAre;

TEST(Builtins, AreDeclaredOnlyIfNamedAndWithAllOverloads) {
  const Scratch folder;
  std::ofstream(folder / "opencl-c.h") << "float __ovld __cnfn sin(float);\n#ifdef cl_khr_fp64\n"
                                          "double __ovld __cnfn sin(double);\ndouble __ovld __cnfn sinh(double);\n"
                                          "#endif\nfloat __ovld __cnfn asin(float);\n";
  EXPECT_EQ(detail::jit::Builtins(folder / "opencl-c.h").declared_before("y = sin(x);"),
            "#undef _OPENCL_H_\nfloat __ovld __cnfn sin(float);\n#ifdef cl_khr_fp64\n"
            "double __ovld __cnfn sin(double);\n#endif\n#pragma OPENCL EXTENSION all : disable\n#line 1\ny = sin(x);");
}

const Scenario kPastedName("pasted name", [] {
  Arrayi32 a = make({300, -5});
  CL("#define TO(type) convert_##type##_sat\n"
     "__kernel void k(__global int* a) { a[get_global_id(0)] = TO(uchar)(a[get_global_id(0)]); }")
      << a;
  EXPECT_THAT(a.to_vector(), ElementsAre(255, 0));
});

TEST(Builtins, ThatAMacroNamesAreFoundWithoutAnyMessage) {
  EXPECT_THAT(run(kPastedName).output, testing::Not(testing::HasSubstr("error")));
}

TEST(Programs, OfALongTextHavePartsOfLikeLength) {
  const auto parts_of = [](std::initializer_list<std::size_t> kibibytes) {
    std::vector<std::string> kernels;
    kernels.reserve(kibibytes.size());
    for (const std::size_t each : kibibytes) kernels.emplace_back(each << 10, ' ');
    return detail::jit::parts_of_program(kernels);
  };
  EXPECT_THAT(parts_of({2, 3, 4}), ElementsAre(0, 0, 0));
  EXPECT_THAT(parts_of({4, 9, 5}), ElementsAre(1, 0, 1));
  EXPECT_THAT(parts_of({100}), ElementsAre(0));
}

const Scenario kOneKernel("one kernel", [] { EXPECT_THAT((make({1, 2}) * 3).to_vector(), ElementsAre(3, 6)); });

/// PoCL keeps each form of a kernel that it has compiled as a library. Other drivers leave none.
std::size_t libraries_after_a_first_run(const std::string& steep_cache) {
  const Scratch pocl;
  run(kOneKernel, {{"STEEP_ENGINE", "jit"}, {"STEEP_CACHE_DIR", steep_cache}, {"POCL_CACHE_DIR", pocl.path()}});
  std::size_t count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(pocl.path()))
    count += file.path().extension() == ".so" ? 1 : 0;
  return count;
}

TEST(Programs, TheDiskCacheCostsNoFurtherCompiling) {
  const Scratch cache;
  EXPECT_EQ(libraries_after_a_first_run(cache.path()), libraries_after_a_first_run("off"));
}

TEST(Programs, AreKeptWholeIfPoclKeepsNone) {
  const Scratch cache;
  const Variables variables{{"STEEP_ENGINE", "jit"}, {"STEEP_CACHE_DIR", cache.path()}, {"POCL_KERNEL_CACHE", "0"}};
  run(kOneKernel, variables);
  EXPECT_EQ(run(kOneKernel, variables).stats.kernels_loaded, 1U);
  constexpr std::uintmax_t kLeastBinary = 1000;
  const Scratch marked;
  run(kOneKernel, {{"STEEP_ENGINE", "jit"}, {"STEEP_CACHE_DIR", marked.path()}});
  const auto size_of_entry = [](const Scratch& folder) {
    return std::filesystem::directory_iterator(folder.path())->file_size();
  };
  if (current_device().value_or(DeviceInfo{}).gpu) return;
  EXPECT_GT(size_of_entry(cache), size_of_entry(marked) + kLeastBinary);
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
