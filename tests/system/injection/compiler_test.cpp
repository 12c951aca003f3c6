// The driver's compiler, when memory is short.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "driver.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kElements = 1 << 22;

/// As `ulimit -v` does, but counting from what the process has now.
void limit_address_space(std::optional<rlim_t> more_bytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = more_bytes ? pages * static_cast<rlim_t>(getpagesize()) + *more_bytes : limit.rlim_max;
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

const Scenario kLittleRoom("little room", [] {
  alarm(120);
  {
    // An earlier build may have come from a cache, and so says nothing of the next one's needs.
    const UseEngine jit(Engine::Jit);
    EXPECT_EQ(max(index_i32(0, 5)).read_scalar(), 4);
    reset_stats();
  }
  limit_address_space(48 << 20);
  EXPECT_EQ(sum(ones_f32(kElements) * 2).read_scalar(), 2 * kElements);
  EXPECT_EQ(stats().jit_traces, 0U);

  const UseEngine jit(Engine::Jit);
  const Arrayf32 total = sum(ones_f32(kElements) * 3);
  expect_error<OutOfMemory>([&] { return total.read_scalar(); }, "ulimit -v");
  limit_address_space({});
  EXPECT_EQ(total.read_scalar(), 3 * kElements);
});

TEST(ACompiler, WithTooLittleAddressSpaceIsNotCalled) {
  EXPECT_THAT(run(kLittleRoom).lines("steep warning"), ElementsAre(HasSubstr("too little for the OpenCL compiler")));
}

const Scenario kThrowingCompiler("throwing compiler", [] {
  const Arrayf32 earlier = ones_f32(kElements) * 2;
  eval(earlier);
  ASSERT_EQ(stats().jit_traces, 1U);
  const long programs = driver::held().programs;

  driver::quirks.builds_throw = true;
  EXPECT_EQ(sum(earlier).read_scalar(), 2 * kElements);
  EXPECT_EQ(driver::held().programs, programs + 1) << "releasing the program would wait for its lock";
  driver::quirks.builds_throw = false;
  init();
  EXPECT_EQ(sum(earlier + 1).read_scalar(), 3 * kElements);
  EXPECT_EQ(stats().jit_traces, 1U);
});

TEST(ACompiler, ThatThrowsIsAbandonedAndNoArrayIsLost) {
  EXPECT_THAT(run(kThrowingCompiler).output, HasSubstr("the OpenCL compiler ran out"));
}

}  // namespace
}  // namespace steep::test
