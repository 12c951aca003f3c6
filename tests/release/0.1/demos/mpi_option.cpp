// option.hpp on several processes.
#include "mpi_demo.hpp"
#include "option.hpp"
#include "programs.hpp"

int main(int argc, char** argv) {
  return demo::on_all_processes([&](const steep::mpi::World& world) {
    return demo::run_option("mpi_option", argc, argv, [&](std::size_t M, int steps, std::uint64_t seed) {
      const demo::Call call;
      const steep::mpi::Partition paths(world, M, demo::share());
      return call.discount() * mean(demo::payoffs(call, paths, steps, seed), paths);
    });
  });
}
