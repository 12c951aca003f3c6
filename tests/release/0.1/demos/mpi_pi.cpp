// pi.hpp on several processes.
#include "mpi_demo.hpp"
#include "pi.hpp"
#include "programs.hpp"

int main(int argc, char** argv) {
  return demo::on_all_processes([&](const steep::mpi::World& world) {
    return demo::run_pi("mpi_pi", argc, argv, [&](std::size_t N, std::uint64_t seed) {
      const steep::mpi::Partition points(world, N, demo::share());
      return 4.0f * sum(demo::hits(points, seed), points) / N;
    });
  });
}
