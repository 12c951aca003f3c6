// Threads that share arrays, matrices, generators, kernels and the device each get the right result.
#include <atomic>

#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"
#include "together.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

using testing::ElementsAre;

const Scenario kColdStart("cold start", [] {
  const Arrayi32 shared = index_i32(0, 1000) * 2, total = sum(shared * shared);
  together(Engine::Jit, [&](int) { EXPECT_EQ(total.read_scalar(), 1'331'334'000); });
});

TEST(ColdThreads, ReadOneExpressionAndBuildItOnce) {
  const Scratch folder;
  // A late thread may find the input stored, which is a second program.
  EXPECT_THAT(run(kColdStart, {{"STEEP_CACHE_DIR", folder / "cache"}}).stats.kernels_built, testing::AnyOf(1, 2));
}

const Scenario kFirstCalls("first calls", [] {
  together(Engine::Interpreter, [](int k) {
    // Whatever the dimension, the first four points are the four quarters.
    const Arrayf32 points = Sobol().uniform<float>(static_cast<std::size_t>(k), 4);
    EXPECT_THAT(sort(points).to_vector(), ElementsAre(0, 0.25F, 0.5F, 0.75F));
    EXPECT_TRUE(k % 2 == 0 ? current_device().has_value() : !devices().empty());
  });
});

TEST(ColdThreads, MakeTheFirstCallsOfTheProcess) { run(kFirstCalls); }

using Threads = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Threads);

TEST_P(Threads, RecordOnALazyArrayWhileOthersComputeIt) {
  for (int round = 0; round < 20; ++round) {
    const Arrayi32 shared = make({1, 2, 3}) * round;
    together(GetParam(), [&](int k) {
      Arrayi32 own = shared;
      own += k;
      EXPECT_THAT(shared.to_vector(), ElementsAre(round, 2 * round, 3 * round));
      EXPECT_THAT(own.to_vector(), ElementsAre(round + k, 2 * round + k, 3 * round + k));
    });
  }
}

TEST_P(Threads, ShareASparseMatrix) {
  const auto matrix = SparseMatrix<float>::from_triplets(2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  together(GetParam(), [&](int k) {
    const auto x = static_cast<float>(k);
    EXPECT_THAT(matmul(matrix, make({x, 1.0F, 10.0F})).to_vector(), ElementsAre(x + 20, 3));
    EXPECT_THAT(matrix.diagonal().to_vector(), ElementsAre(1, 3));
    EXPECT_EQ(matrix.to_triplets().size(), 3U);
  });
}

TEST_P(Threads, ReplayCopiesOfOneGenerator) {
  const RNGu32 shared;
  together(GetParam(), [&](int) {
    RNGu32 own = shared;
    // From Random123's file of known answers.
    EXPECT_THAT(rng_uniform_make(own, 4).to_vector(), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
    EXPECT_EQ(own.position(), 1U);
  });
  EXPECT_EQ(shared.position(), 0U);
}

TEST(Readers, EachGetTheErrorOfASharedArray) {
  const Arrayi32 table = make({5, 6}), bad = table[make({0, 2})];
  together(Engine::Interpreter, [&](int) { expect_error<IndexError>([&] { bad.to_vector(); }, "the index 2"); });
}

TEST(Recorders, KeepTheirLoopsAndDerivativesApart) {
  const Arrayf32 shared = make({1.0F, 2.0F}) + 1, parameter = make({3.0F});
  together(Engine::Interpreter, [&](int k) {
    for (int round = 0; round < 20; ++round) {
      Arrayf32 own = shared;
      const auto body = [&](auto) { own += shared; };
      for_range(0, k, body, own);
      parallel_for(2, [&](auto i) { own[i] = own[1 - i] - shared[1 - i]; });
      const auto slope = derivatives([&](auto t) { return t * t * own; }, parameter).by[0];
      EXPECT_THAT(slope.to_vector(), ElementsAre(18 * k, 12 * k));
    }
  });
}

TEST(Recorders, MayEndBeforeTheirArraysAreRead) {
  std::vector<Arrayi32> made(kThreads);
  const auto of = [&](int k) -> Arrayi32& { return made[static_cast<std::size_t>(k % kThreads)]; };
  together(Engine::Interpreter, [&](int k) { of(k) = make({k}) * 2; });
  together(Engine::Interpreter, [&](int k) {
    EXPECT_EQ(of(k + 1).read_scalar(), (k + 1) % kThreads * 2);
    of(k + 1) = Arrayi32();
  });
}

class OneDevice : public OnJit {
 protected:
  ~OneDevice() override { init(); }

  static void limit_to(std::size_t bytes) {
    Options options;
    options.memory_limit = bytes;
    init(options);
  }
  static constexpr std::size_t kLength = 16'000, kBytes = kLength * sizeof(int);
};

TEST_F(OneDevice, BuildsASharedSourceOnceAndWritesOnlyEachThreadsCopy) {
  const std::string source = "__kernel void add(__global int* a, int k) { a[get_global_id(0)] += k; }";
  const Arrayi32 shared = make({10, 20});
  together(Engine::Auto, [&](int k) {
    Arrayi32 own = shared;
    for (int round = 0; round < 10; ++round) CL(source) << own << k;
    EXPECT_THAT(own.to_vector(), ElementsAre(10 + 10 * k, 20 + 10 * k));
  });
  EXPECT_THAT(shared.to_vector(), ElementsAre(10, 20));
  EXPECT_EQ(stats().kernels_built, 1U);
  EXPECT_EQ(stats().launches, 10U * kThreads);
}

TEST_F(OneDevice, EvictsTheArraysOfAnyThreadToKeepItsLimit) {
  // There is room for what all threads work on at once, but not for what they hold.
  constexpr std::size_t kLimit = 24 * kBytes;
  limit_to(kLimit);
  const Arrayi32 shared = make(std::vector<int>(kLength, 1000));
  together(Engine::Jit, [&](int k) {
    std::vector<Arrayi32> held;
    held.reserve(30);
    for (int j = 0; j < 30; ++j) eval(held.emplace_back(shared + (30 * k + j)));
    for (int j = 0; const Arrayi32& array : held)
      EXPECT_TRUE((array + 1).to_vector() == std::vector<int>(kLength, 1001 + 30 * k + j++));
  });
  EXPECT_LE(peak_bytes(), kLimit);
  EXPECT_GT(stats().uploads, 1U);
}

TEST_F(OneDevice, ServesThreadsWhoseWorkFitsItsLimitOnlyOneAtATime) {
  constexpr std::size_t kLimit = 3 * kBytes;
  limit_to(kLimit);
  together(Engine::Jit, [&](int k) {
    for (int j = 0; j < 30; ++j)
      EXPECT_TRUE((make(std::vector<int>(kLength, k)) + j).to_vector() == std::vector<int>(kLength, k + j));
  });
  EXPECT_LE(peak_bytes(), kLimit);
}

TEST_F(OneDevice, GivesRightReadsWhileAnotherThreadRestartsIt) {
  // A restart forgets the kernel, which then comes from the disk.
  const Scratch folder;
  Options options;
  options.cache_dir = folder / "cache";
  init(options);
  std::atomic<int> reads = 0;
  std::atomic<bool> done = false;
  together(Engine::Jit, [&](int k) {
    if (k != 0) {
      Arrayi32 count = make({0, k});
      for (int step = 1; !done && !HasFailure(); ++step, ++reads) {
        count += 1;
        ASSERT_THAT(count.to_vector(), ElementsAre(step, k + step));
      }
      return;
    }
    for (int round = 0; round < 3; ++round) {
      for (const int before = reads; reads < before + kThreads && !HasFailure();) std::this_thread::yield();
      shutdown();
      init(options);
      EXPECT_GT(stats().launches, 0U);
      finish();
    }
    reset_stats();
    done = true;
  });
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
