// The program around option.hpp.
#include "option.hpp"

#include "programs.hpp"

int main(int argc, char** argv) {
  return demo::run_option("option", argc, argv, [](std::size_t paths, int steps, std::uint64_t seed) {
    return demo::price({}, paths, steps, seed);
  });
}
