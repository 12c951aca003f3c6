// What the MPI demos share.
#pragma once

#include <cstdio>
#include <steep/mpi.hpp>

#include "demo.hpp"

namespace demo {

/// Runs a program on every process. Only the first one's report is shown.
template <class Program>
int on_all_processes(Program program) try {
  const steep::mpi::World world;
  always_repeats = true;
  if (world.rank() != 0 && std::freopen("/dev/null", "w", stdout) == nullptr) world.fail("cannot open /dev/null");
  return program(world);
} catch (const steep::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

/// An H100 is worth about 2,500 cores here. It gets more, as all would wait for a core with too much to do. Even so it
/// is faster alone; see docs/performance.md. Processes that all have the same kind of device get the same share.
inline double share() {
  return steep::Options().engine != steep::Engine::Interpreter &&
                 steep::current_device().value_or(steep::DeviceInfo{}).gpu
             ? 4000
             : 1;
}

}  // namespace demo
