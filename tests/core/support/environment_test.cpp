// The values of STEEP_* variables: any letter case works, and a wrong one gets the list of right ones.
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Sets a variable until the end of the scope.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) previous_ = old;
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { previous_ ? setenv(name_, previous_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

Options with(const char* name, const std::string& value) {
  const Setting setting(name, value);
  return {};
}

const Scenario kSum("sum", [] {
  EXPECT_EQ((make({1, 2}) + 1).to_vector(), (std::vector{2, 3}));
  if (stats().jit_traces != 0) std::printf("on %s\n", current_device().value_or(DeviceInfo{}).name.c_str());
});

std::string failure(const Variables& variables) {
  const Outcome outcome = Process(kSum, variables).wait();
  EXPECT_FALSE(outcome.succeeded);
  return outcome.output;
}

TEST(Environment, LetterCaseAndBlanksDoNotMatter) {
  EXPECT_EQ(with("STEEP_ENGINE", "JIT").engine, Engine::Jit);
  EXPECT_EQ(with("STEEP_ENGINE", " Interpreter ").engine, Engine::Interpreter);
  EXPECT_EQ(with("STEEP_ENGINE", "").engine, Engine::Auto);
  EXPECT_EQ(with("STEEP_MATH", "fAsT").math, Math::Fast);
  EXPECT_EQ(with("STEEP_CACHE_DIR", "Off ").cache_dir, "");
  EXPECT_EQ(with("STEEP_CACHE_DIR", "/Mixed/Case").cache_dir, "/Mixed/Case");
}

TEST(Environment, AMemoryLimitTakesUnits) {
  EXPECT_EQ(with("STEEP_MEMORY_LIMIT", "1000000").memory_limit, 1'000'000);
  EXPECT_EQ(with("STEEP_MEMORY_LIMIT", "512m").memory_limit, 512 << 20);
  EXPECT_EQ(with("STEEP_MEMORY_LIMIT", "1.5 GiB").memory_limit, 3 << 29);
  EXPECT_EQ(with("STEEP_MEMORY_LIMIT", "8G").memory_limit, std::size_t{8} << 30);
  for (const char* value : {"lots", "-1", "2X", "G", "0.1", "nan", "inf", "1e30", "1,5G"})
    expect_error<ArgumentError>([&] { with("STEEP_MEMORY_LIMIT", value); }, "512M or 2G");
}

TEST(Environment, TheCacheFallsBackToTheHomeFolder) {
  const Setting unset("STEEP_CACHE_DIR", ""), home("HOME", "/home/someone");
  EXPECT_EQ(with("XDG_CACHE_HOME", "/xdg").cache_dir, "/xdg/steep");
  EXPECT_EQ(with("XDG_CACHE_HOME", "relative").cache_dir, "/home/someone/.cache/steep");
  EXPECT_EQ(with("XDG_CACHE_HOME", "").cache_dir, "/home/someone/.cache/steep");
}

TEST(Environment, AMisspeltValueStopsAProgramWithTheValidOnes) {
  EXPECT_THAT(failure({{"STEEP_ENGINE", "git"}}),
              HasSubstr("STEEP_ENGINE: 'git' is not one of auto, interpreter, jit"));
  EXPECT_THAT(failure({{"STEEP_MATH", "quick"}}), HasSubstr("STEEP_MATH: 'quick' is not one of exact, fast"));
  EXPECT_THAT(failure({{"STEEP_LOG", "kernel,transfers"}}),
              HasSubstr("STEEP_LOG: 'transfers' is not one of schedule, transfer, kernel, passes, all"));
  EXPECT_THAT(failure({{"STEEP_ENGINE", "jit"}, {"STEEP_KERNEL_SHAPE", "tpu"}}),
              HasSubstr("STEEP_KERNEL_SHAPE: 'tpu' is not one of cpu, gpu"));
}

TEST(Environment, AnUnknownDeviceGetsTheListOfDevices) {
  for (const char* value : {"no such device", "9"}) {
    EXPECT_THAT(failure({{"STEEP_ENGINE", "jit"}, {"STEEP_DEVICE", value}}),
                AllOf(HasSubstr("gpu, cpu, a number or part of a name"), HasSubstr("0: " + devices().at(0).name)));
  }
}

TEST(Environment, ADeviceIsChosenByKindNumberOrPartOfItsName) {
  const DeviceInfo first = devices().at(0);
  std::string shouted = first.name.substr(1);
  for (char& c : shouted) c = static_cast<char>(std::toupper(c));
  for (const std::string& value : {std::string("0"), shouted, std::string(first.gpu ? "GPU" : "Cpu")}) {
    EXPECT_THAT(run(kSum, {{"STEEP_ENGINE", "Jit"}, {"STEEP_DEVICE", value}}).lines("on "),
                testing::ElementsAre("on " + first.name));
  }
}

const Scenario kNoPlatform("no platform", [] {
  unsetenv("OCL_ICD_FILENAMES");
  Arrayf32 a = make({1.0f});
  expect_error<DeviceError>([&] { CL("__kernel void k(__global float* a) {}") << a; }, "Install");
  EXPECT_EQ(a.read_scalar(), 1);
});

TEST(Environment, WithNoPlatformAnInlineKernelSaysWhatToInstall) {
  const Scratch empty;
  EXPECT_TRUE(run(kNoPlatform, {{"OCL_ICD_VENDORS", empty.path()}, {"STEEP_DEVICE", ""}}).succeeded);
}

}  // namespace
}  // namespace steep::test
