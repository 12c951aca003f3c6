// The forms of a call, and when a CL object makes it.
#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "kernels.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

class Call : public OnJit {
 protected:
  Arrayf32 a = make({1.0f, 2.0f, 3.0f});
  const Floats unchanged{1, 2, 3}, doubled{2, 4, 6};
};

/// What kMirror makes of ramp(1000), in groups of 100.
Floats mirrored() {
  Floats expected;
  for (int i = 0; i < 1000; ++i) expected.push_back(static_cast<float>(i / 100 * 200 + 99));  // NOLINT(*-division)
  return expected;
}

TEST_F(Call, TakesArgumentsByStreaming) {
  a = make(ramp(1000));
  CL(kMirror) << a << 1.0f << Localf32(100) << GlobalWork(1000) << LocalWork(100);
  EXPECT_EQ(a.to_vector(), mirrored());
}

TEST_F(Call, TakesArgumentsInItsConstructor) {
  a = make(ramp(1000));
  CL(kMirror, a, 1.0f, Localf32(100), GlobalWork(1000), LocalWork(100));
  EXPECT_EQ(a.to_vector(), mirrored());
}

TEST_F(Call, TakesWorkSizesAnywhere) {
  a = make(ramp(1000));
  Arrayf32 b = a;
  CL(kMirror) << LocalWork(100) << a << GlobalWork(1000) << 1.0f << Localf32(100);
  CL(kMirror, GlobalWork(1000), b, 1.0f) << LocalWork(100) << Localf32(100);
  EXPECT_EQ(a.to_vector(), mirrored());
  EXPECT_EQ(b.to_vector(), mirrored());
}

TEST_F(Call, KeepsItsOwnCopyOfTheSource) {
  auto source = std::make_unique<std::string>(kScale);
  CL call(*source);
  std::ranges::fill(*source, '?');
  source.reset();
  (call << a << 2).run();
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, IsMadeOnceWhenAStatementAlsoSaysRun) {
  (CL(kScale) << a << 2).run();
  EXPECT_EQ(stats().launches, 1);
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, InAVariableCollectsArgumentsUnderConditions) {
  for (const bool partial : {false, true}) {
    CL call(kScale);
    call << a;
    if (partial) {
      call << 10 << GlobalWork(1);
    } else {
      call << 2;
    }
    call.run();
  }
  EXPECT_EQ(a.to_vector(), (Floats{20, 4, 6}));
}

TEST_F(Call, InAVariableWaitsForRun) {
  CL call(kScale, a, 2);
  EXPECT_EQ(a.to_vector(), unchanged);
  call.run();
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, InAVariableThrowsIfItDiesWithoutRun) {
  const auto streamed = [&] {
    CL call(kScale);
    call << a << 2;
  };
  expect_error<ArgumentError>(streamed, "needs run()");
  expect_error<ArgumentError>([&] { const CL call(kScale, a, 2); }, "needs run()");
  expect_error<ArgumentError>([&] { const CL call = CL(kScale, a, 2); }, "needs run()");
  expect_error<ArgumentError>([&] { const CL call = CL(kScale) << a << 2; }, "needs run()");
  EXPECT_EQ(a.to_vector(), unchanged);
}

TEST_F(Call, InAVariableMayDieWithoutArguments) {
  EXPECT_NO_THROW({ const CL call(kScale); });
  EXPECT_EQ(stats().launches, 0);
}

TEST_F(Call, WithNoArgumentsInAStatementIsStillChecked) {
  expect_error<ArgumentError>([] { CL(kScale) << LocalWork(1); }, "takes 2 arguments, but was given 0");
}

TEST_F(Call, CannotBeRunTwice) {
  CL call(kScale, a, 2);
  call.run();
  expect_error<ArgumentError>([&] { call.run(); }, "already been made");
  expect_error<ArgumentError>([&] { call << 1; }, "already been made");
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, ThatFailedInRunDiesQuietly) {
  CL call(kScale, a);
  expect_error<ArgumentError>([&] { call.run(); }, "'factor' is missing");
}

TEST_F(Call, IsDisarmedByAMove) {
  auto first = std::make_unique<CL>(kScale, a, 2);
  CL second(std::move(*first));
  expect_error<ArgumentError>([&] { first->run(); }, "moved from");
  first.reset();
  EXPECT_EQ(stats().launches, 0);
  second.run();
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, BegunByAFunctionIsMadeAtTheEndOfTheCallersStatement) {
  const auto bare = [] { return CL(kScale); };
  const auto with_array = [&]() -> CL { return CL(kScale) << a; };
  bare() << a << 4;
  with_array() << 0.5;
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, DoesNothingWhileAnExceptionUnwinds) {
  const auto fail = []() -> float { throw std::logic_error("mine"); };
  const auto named = [&] {
    const CL call(kScale, a, 2);
    fail();
  };
  expect_error<std::logic_error>([&] { CL(kScale, a, 2) << fail(); }, "mine");
  expect_error<std::logic_error>(named, "mine");
  EXPECT_EQ(a.to_vector(), unchanged);
}

TEST_F(Call, InADestructorIsMadeEvenDuringUnwinding) {
  struct Cleanup {
    Arrayf32& array;
    ~Cleanup() { CL(kScale) << array << 2; }
  };
  const auto fail = [&] {
    const Cleanup cleanup{a};
    throw std::logic_error("mine");
  };
  expect_error<std::logic_error>(fail, "mine");
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, OutlivesAnArrayThatItOnlyReads) {
  CL call(kCopy, a);
  auto input = std::make_unique<Arrayf32>(make(doubled));
  call << *input;
  *input = make({7.0f, 8.0f, 9.0f});
  input.reset();
  call.run();
  EXPECT_EQ(a.to_vector(), doubled);
}

TEST_F(Call, WritesToWhatAVariableHoldsAtRun) {
  CL call(kScale, a, 2);
  a += 1;
  call.run();
  EXPECT_EQ(a.to_vector(), (Floats{4, 6, 8}));
}

TEST_F(Call, FromManyThreadsKeepsEachOnesArguments) {
  std::vector<Floats> results(8);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::size_t k = 0; k < results.size(); ++k) {
    threads.emplace_back([&, k] {
      for (int pass = 0; pass < 50; ++pass) {
        Arrayf32 own = a;
        CL(kScale) << own << k;
        results[k].push_back(own.to_vector()[2]);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t k = 0; k < results.size(); ++k) EXPECT_EQ(results[k], Floats(50, 3.0f * static_cast<float>(k)));
  EXPECT_LE(stats().kernels_built, 1);
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
