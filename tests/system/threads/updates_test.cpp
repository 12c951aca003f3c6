// Threads that read one lazily updated array all get its value, though its evaluated base may be overwritten.
#include <numeric>

#include "tests/support/engines.hpp"
#include "together.hpp"

namespace steep::test {
namespace {

class SharedUpdates : public OnEachEngine {
 protected:
  static constexpr std::size_t kSize = 20'000;
  static constexpr std::int64_t kPasses = 12;
  static constexpr int kRounds = 10;

  SharedUpdates() {
    std::iota(expected.begin(), expected.end(), 1U);
    for (std::size_t k = 0; k < kPasses; ++k) expected[k + 1] += 3 * expected[k];
  }

  /// Only its trace holds the array that it starts from. Running any pass twice would change the result.
  static Arrayu32 updated(bool by_for_range) {
    Arrayu32 a = index_u32(0, kSize) + 1U;
    eval(a);
    const auto update = [&](const auto& k) { a[k + 1] += 3U * a[k]; };
    if (by_for_range) {
      for_range(0, kPasses, update, a);
    } else {
      for (std::int64_t k = 0; k < kPasses; ++k) update(k);
    }
    return a;
  }

  std::vector<std::uint32_t> expected = std::vector<std::uint32_t>(kSize);
};
STEEP_ON_BOTH_ENGINES(SharedUpdates);

TEST_P(SharedUpdates, AreAppliedOnceForAllWhoReadTheArray) {
  for (int round = 0; round < kRounds; ++round) {
    const Arrayu32 shared = updated(round % 2 == 1);
    together(GetParam(), [&](int) { EXPECT_EQ(shared.to_vector(), expected); });
  }
}

TEST_P(SharedUpdates, AreAppliedOnceForReadersOnBothEngines) {
  for (int round = 0; round < kRounds; ++round) {
    const Arrayu32 shared = updated(round % 2 == 1);
    together(GetParam(), [&](int k) {
      const UseEngine engine(k % 2 == 0 ? Engine::Jit : Engine::Interpreter);
      EXPECT_EQ(shared.to_vector(), expected);
    });
  }
}

TEST_P(SharedUpdates, AreAppliedOnceForThreadsThatEachUpdateACopy) {
  for (int round = 0; round < kRounds; ++round) {
    // Each thread soon drops its copy, so that only the traces hold the shared updates.
    std::vector<Arrayu32> copies(kThreads, updated(round % 2 == 1));
    together(GetParam(), [&](int k) {
      const auto place = static_cast<std::size_t>(k);
      copies[place][place] += 1000U;
      std::vector<std::uint32_t> own = expected;
      own[place] += 1000;
      EXPECT_EQ(copies[place].to_vector(), own);
    });
  }
}

}  // namespace
}  // namespace steep::test
