// What STEEP_LOG prints for each topic, and what explain() says.
#include <string>

#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr int kLine = __LINE__;
const Scenario kMixed("mixed", [] {
  EXPECT_EQ(sum(make({1, 2})).read_scalar(), 3);
  EXPECT_EQ(sum(ones_f32(1 << 22)).read_scalar(), 1 << 22);
  const Arrayf32 kept = make({1.0f, 2.0f, 3.0f});
  Arrayf32 a = kept;
  CL(kTwice) << a;
  EXPECT_THAT(a.to_vector(), ElementsAre(2, 4, 6));
});

auto says(int line, const std::string& text) {
  return AllOf(HasSubstr(std::string(__FILE__) + ':' + std::to_string(kLine + line) + ':'), HasSubstr(text));
}

TEST(Log, IsSilentByDefault) { EXPECT_THAT(run(kMixed).lines("steep"), IsEmpty()); }

TEST(Log, ScheduleSaysWhichEngineTookEachTraceAndWhy) {
  EXPECT_THAT(
      run(kMixed, {{"STEEP_LOG", "schedule"}}).lines("steep"),
      ElementsAre(says(2, "interpreter, because the work is small"), HasSubstr("steep schedule: using "),
                  says(3, "JIT, because the work is large"), says(6, "twice goes to the JIT, because it is inline")));
}

TEST(Log, TransferGivesEachMovementWithItsBytes) {
  EXPECT_THAT(run(kMixed, {{"STEEP_LOG", "transfer"}}).lines("steep"),
              ElementsAre(HasSubstr("download of 4 bytes"), HasSubstr("upload of 12 bytes"),
                          HasSubstr("copy of 12 bytes on the device"), HasSubstr("download of 12 bytes")));
}

TEST(Log, KernelGivesEachSourceWhetherBuiltOrLoaded) {
  const Scratch cache;
  for (const std::string how : {"steep kernel: building:", "steep kernel: loaded from the disk cache:"}) {
    const Outcome outcome = run(kMixed, {{"STEEP_LOG", "kernel"}, {"STEEP_CACHE_DIR", cache.path()}});
    EXPECT_THAT(outcome.lines("steep "), ElementsAre(how, how));
    EXPECT_THAT(outcome.lines("__kernel"), AllOf(Contains(kTwice), Contains(Not(kTwice))));
  }
}

const Scenario kDerivative("derivative", [] {
  const auto [value, slope] = derivatives([](auto t) { return sqrt(t); }, Arrayf32(4));
  EXPECT_EQ(slope[0].read_scalar(), 0.25);
});

TEST(Log, PassesGivesTheProgramAfterEachPassThatChangesIt) {
  const Outcome outcome = run(kDerivative, {{"STEEP_LOG", "passes"}});
  EXPECT_THAT(outcome.lines("steep"),
              testing::IsSupersetOf({"steep passes: recorded:", "steep passes: lower_writes: nothing to do",
                                     "steep passes: differentiate:"}));
  const std::size_t expanded = outcome.output.find("differentiate:");
  EXPECT_THAT(outcome.output.substr(0, expanded), AllOf(HasSubstr("derivatives"), Not(HasSubstr("divide"))));
  EXPECT_THAT(outcome.output.substr(expanded), HasSubstr("divide"));
}

TEST(Log, TakesAListOrAllInAnyCase) {
  for (const char* value : {"Schedule, TRANSFER,kernel,", "ALL"}) {
    const Outcome outcome = run(kMixed, {{"STEEP_LOG", value}});
    for (const char* start : {"steep schedule", "steep transfer", "steep kernel"})
      EXPECT_THAT(outcome.lines(start), Not(IsEmpty())) << value;
  }
}

TEST(Explain, GivesTheEngineTheReasonAndTheSourceButRunsNothing) {
  reset_stats();
  const UseEngine engine(Engine::Auto);
  EXPECT_THAT(explain(make({1, 2}) + 1), HasSubstr("engine: interpreter\nreason: the work is small"));
  EXPECT_THAT(explain(sin(ones_f32(1 << 22))), AllOf(HasSubstr("engine: jit on "), HasSubstr("the work is large"),
                                                     HasSubstr("the same on every engine"), HasSubstr("__kernel")));
  EXPECT_EQ(stats().interpreted_traces + stats().jit_traces + stats().kernels_built, 0);
}

}  // namespace
}  // namespace steep::test
