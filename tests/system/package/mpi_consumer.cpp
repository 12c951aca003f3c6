// A user's program for the component steep::mpi.
#include <steep/mpi.hpp>

int main() {
  const steep::mpi::World world;
  const steep::mpi::Partition part(world, 5000);
  return sum(part.index<int>(), part).read_scalar() == 4999 * 2500 ? 0 : 1;
}
