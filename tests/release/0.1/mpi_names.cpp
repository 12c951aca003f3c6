// Uses each name of <steep/mpi.hpp>, in one process.
#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <steep/mpi.hpp>

#include "scratch.hpp"

namespace {

using namespace steep;
using testing::ElementsAre;

void use_reductions(const mpi::Partition& part) {
  const Arrayf64 x = part.index<double>();
  const Arrayf64 all = concat({sum(x, part), mean(x, part), variance(x, part), stddev(x, part), min(x, part),
                               max(x, part), dot_product(x, x, part)},
                              Axis::X);
  EXPECT_THAT(all.to_vector(), ElementsAre(3, 1, 1, 1, 0, 2, 5));
  EXPECT_THAT(gather(part.part_of(x), part, 0).to_vector(), ElementsAre(0, 1, 2));
  EXPECT_THAT(all_gather(gather(x, part), part).to_vector(), ElementsAre(0, 1, 2));
}

void use_draws(const mpi::Partition& part) {
  RNGf32 split, whole;
  RNGi32 split_integers, whole_integers;
  EXPECT_EQ(rng_uniform_make(split, part, 1, 2).to_vector(), rng_uniform_make(whole, 3, 1.0, 2.0).to_vector());
  EXPECT_EQ(rng_normal_make(split, part).to_vector(), rng_normal_make(whole, 3).to_vector());
  EXPECT_EQ(rng_exponential_make(split, part, 2).to_vector(), rng_exponential_make(whole, 3, 2).to_vector());
  EXPECT_EQ(rng_bernoulli_make(split, part, 0.5).to_vector(), rng_bernoulli_make(whole, 3, 0.5).to_vector());
  EXPECT_EQ(rng_integer_make(split_integers, part, 0, 9).to_vector(),
            rng_integer_make(whole_integers, 3, 0, 9).to_vector());
  EXPECT_THAT(mpi::uniform<float>(Sobol(), 0, part).to_vector(), ElementsAre(0, 0.5, 0.75));
  EXPECT_THAT(mpi::uniform<float>(Sobol(), Arrayi64(0), part).to_vector(), ElementsAre(0, 0.5, 0.75));
}

void use_matrices(const mpi::World& world, const mpi::Partition& part) {
  const std::vector<mpi::SparseMatrix<double>::Triplet> entries{{0, 0, 2}, {1, 1, 4}, {2, 2, 8}};
  const auto matrix = mpi::SparseMatrix<double>::from_triplets(part, entries);
  EXPECT_THAT(
      (std::vector{matrix.rows(), matrix.columns(), matrix.nonzeros(), matrix.halo(), matrix.partition().total()}),
      ElementsAre(3, 3, 3, 0, 3));
  const Arrayf64 b = matrix.diagonal();
  EXPECT_THAT(conjugate_gradient(matrix, b, {.jacobi = true}).x.to_vector(), ElementsAre(1, 1, 1));
  EXPECT_TRUE(mpi::conjugate_gradient([&](const Arrayf64& p) { return matmul(matrix, p); }, b, part).converged);

  const ScratchFile file("split.mtx");
  std::ofstream(file.path) << "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 7\n";
  EXPECT_EQ(mpi::read_matrix_market<float>(world, file.path, 2).diagonal().read_scalar(), 7);
}

TEST(MpiNames, OneProcessHoldsTheWholeOfEachPartition) {
  static_assert(std::is_constructible_v<mpi::World, MPI_Comm> && requires(mpi::World world) { world.fail("why"); });
  mpi::Options options;
  options.timeout = std::chrono::seconds(60);
  const mpi::World world(options), another(MPI_COMM_SELF, options);
  EXPECT_THAT((std::vector{world.rank(), world.size()}), ElementsAre(0, 1));
  const mpi::Partition part(world, 3, 0.5);
  EXPECT_THAT((std::vector{part.total(), part.begin(), part.end(), part.size()}), ElementsAre(3, 0, 3, 3));
  use_reductions(part);
  use_draws(part);
  use_matrices(world, part);
}

}  // namespace
