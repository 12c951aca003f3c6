// NAS CG against its published answers.
#include "benchmarks/nas_cg.hpp"

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

using NasCg = OnEachEngine;

TEST_P(NasCg, ClassSVerifies) {
  const bench::nas::Class& problem = bench::nas::kClasses[0];
  const bench::nas::Result result = bench::nas::run(problem, bench::nas::matrix(problem));
  EXPECT_NEAR(result.zeta / 8.5971775078648, 1, 1e-10);
  EXPECT_LT(result.residual, 1e-12);
}

STEEP_ON_BOTH_ENGINES(NasCg);

}  // namespace
}  // namespace steep::test
