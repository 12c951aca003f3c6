// The program around coulomb.hpp.
#include "coulomb.hpp"

#include <cmath>

#include "demo.hpp"

int main(int argc, char** argv) {
  std::size_t side = 256, count = 2000;
  return demo::Demo("coulomb", "Sums the potential of random charges at each point of a grid.")
      .size("size", side, "Points along each side of the grid")
      .size("atoms", count, "How many charges")
      .run(argc, argv, [&] {
        const steep::Arrayf32 atoms = demo::random_points(count);
        const std::vector<float> host = atoms.to_vector();
        double corner = 0;
        for (std::size_t k = 0; k < host.size(); k += 4)
          corner += host[k + 3] / std::hypot(host[k], host[k + 1], host[k + 2]);
        demo::report(fmt::format("{:.6g}, the potential at the origin by a host loop", corner), [&] {
          const steep::Arrayf32 grid = demo::potential(atoms, side);
          eval(grid);
          return grid[0].read_scalar();
        });
      });
}
