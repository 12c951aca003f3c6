// PeakStream's idiom of an inline kernel between array statements, as its users wrote it.
#include <algorithm>
#include <iostream>
#include <numeric>

#include "kernels.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
using namespace std;
using namespace steep;

namespace {

class PeakStream : public testing::TestWithParam<Engine> {
 protected:
  PeakStream() { reset_stats(); }

 private:
  UseEngine engine_{GetParam()};
};

TEST_P(PeakStream, AnInlineKernelTakesItsWholeTraceToTheDevice) {
  constexpr size_t n = 100;
  float p[n];
  iota(p, p + n, 0.0f);
  {
    Arrayf32 A = make1(n, p, ARR_MEMBUF1);
    A += 123;
    CL(test::kScale) << A << 2.0f;
    A += 456;
    A.read1(p, n * sizeof(float));
  }
  for (size_t i = 0; i < n; ++i) EXPECT_EQ(p[i], (i + 123) * 2 + 456);
  EXPECT_EQ(stats().interpreted_traces, 0);
  EXPECT_EQ(stats().uploads, 1);
  EXPECT_EQ(stats().downloads, 1);
}

TEST_P(PeakStream, LaterWorkFollowsTheEngineSettingAgain) {
  Arrayf32 A = make({1.0f, 2.0f});
  CL(test::kScale, A, 2);
  EXPECT_EQ(A.to_vector(), (vector<float>{2, 4}));
  reset_stats();
  EXPECT_EQ((A + 456).to_vector(), (vector<float>{458, 460}));
  EXPECT_EQ(stats().interpreted_traces, GetParam() == Engine::Jit ? 0 : 1);
}

INSTANTIATE_TEST_SUITE_P(, PeakStream, testing::Values(Engine::Auto, Engine::Interpreter, Engine::Jit),
                         [](const auto& test) {
                           return (array{"Auto", "Interpreter", "Jit"})[static_cast<size_t>(test.param)];
                         });

}  // namespace
// NOLINTEND(bugprone-unused-raii)
