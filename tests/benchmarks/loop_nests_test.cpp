// The checks of the loop nests pass the right result, and fail planted faults.
#include "demos/coulomb.hpp"
#include "demos/mandelbrot.hpp"
#include "demos/nbody.hpp"
#include "verdicts.hpp"

namespace bench {
namespace {

using namespace steep;

TEST_F(BenchmarkCheck, CoulombFailsOnSwappedAxesOrAMissingAtom) {
  const Arrayf32 atoms = demo::random_points(32), grid = demo::potential(atoms, 8);
  const checks::Check check = checks::coulomb(atoms.to_vector(), 8);
  EXPECT_THAT(grid, Passes(check));
  EXPECT_THAT(transpose(grid), Fails(check));
  EXPECT_THAT(demo::potential(atoms.slice(Axis::Y, 0, 31), 8), Fails(check));
}

TEST_F(BenchmarkCheck, NBodyFailsOnMisplacedResultsOrMasses) {
  const checks::Floats x = noise(32, 1), y = noise(32, 2), z = noise(32, 3), mass = noise(32, 4);
  const auto squared_pulls = [&](const Arrayf32& masses) {
    const auto pull = demo::accelerations<Arrayf32>({make(x), make(y), make(z)}, masses);
    return dot(pull, pull);
  };
  const checks::Check check = checks::nbody(x, y, z, mass);
  EXPECT_THAT(squared_pulls(make(mass)), Passes(check));
  EXPECT_THAT(reverse(squared_pulls(make(mass)), Axis::X), Fails(check));
  EXPECT_THAT(squared_pulls(shift(make(mass), Axis::X, 1)), Fails(check));
}

TEST_F(BenchmarkCheck, MandelbrotFailsOnSwappedAxesOrAShorterLoop) {
  const checks::Check check = checks::mandelbrot(16, 50);
  EXPECT_THAT(cast<float>(demo::escape_times(16, 50)), Passes(check));
  EXPECT_THAT(cast<float>(transpose(demo::escape_times(16, 50))), Fails(check));
  EXPECT_THAT(cast<float>(demo::escape_times(16, 49)), Fails(check));
}

}  // namespace
}  // namespace bench
