// What the tests that run on several processes share.
#pragma once

#include <steep/mpi.hpp>

#include "tests/support/engines.hpp"

namespace steep::test {

inline const mpi::World* world = nullptr;

template <class T>
void expect_same(const Array<T>& together, const Array<T>& alone) {
  // Collectives have run already, so the engine matters only for the plain result.
  const std::vector<T> actual = together.to_vector();
  const UseEngine plain(Engine::Interpreter);
  const std::vector<T> expected = alone.to_vector();
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (actual[k] != actual[k] && expected[k] != expected[k]) continue;
    ASSERT_EQ(detail::to_bits<T>(actual[k]), detail::to_bits<T>(expected[k]))
        << actual[k] << " is not " << expected[k] << " at " << k << " on rank " << world->rank();
  }
}

}  // namespace steep::test
