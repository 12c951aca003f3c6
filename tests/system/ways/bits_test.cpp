// Every way to run a loop gives the interpreter's bits.
#include "loops.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/ways.hpp"

namespace steep::test {
namespace {

std::vector<std::string> names_of_programs() {
  std::vector<std::string> names;
  for (const auto& [name, program] : loop_programs()) names.push_back(name);
  return names;
}

class EachLoop : public testing::TestWithParam<std::string> {
 protected:
  void expect_bits(const LoopSettings& settings, std::initializer_list<std::size_t> counts) {
    const UseLoopSettings scope(settings);
    for (const std::size_t count : counts) {
      SCOPED_TRACE(count);
      expect_same_bits([&] { return loop_programs().at(GetParam())(count); });
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, EachLoop, testing::ValuesIn(names_of_programs()),
                         [](const auto& test) { return test.param; });

TEST_P(EachLoop, InAWorkItem) { expect_bits({LoopWay::InWorkItem}, {37, 2080, 5003}); }

TEST_P(EachLoop, InOneLaunch) { expect_bits({LoopWay::InOneLaunch}, {37, 5000}); }

/// With little patience, groups miss the poll or break a meeting, as they do on a busy device.
TEST_P(EachLoop, InSeveralGroupsThatMayGiveUp) {
  for (const std::size_t patience : {0U, 300U, 20'000U})
    expect_bits({.way = LoopWay::InOneLaunch, .groups = 5, .patience = patience, .passes = 2}, {37, 5000});
}

}  // namespace
}  // namespace steep::test
