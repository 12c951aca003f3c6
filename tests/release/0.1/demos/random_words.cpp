// Writes a generator's 32-bit words to standard output, for a test battery such as dieharder.
#include <unistd.h>

#include <cstdio>

#include "demo.hpp"

int main(int argc, char** argv) {
  using namespace steep;
  bool threefry = false, across = false;
  std::uint64_t seed = 0;
  return demo::Demo("random_words", "Writes raw random words until its reader stops.")
      .flag("threefry", threefry, "Use Threefry, and not Philox")
      .flag("across", across, "Give the first element of each draw in turn, and not each draw's elements")
      .flag("seed", seed, "The generator's seed")
      .run(argc, argv, [&] {
        if (isatty(STDOUT_FILENO) != 0) throw ArgumentError("the words are binary, so pipe them to a program");
        RNGu32 rng(threefry ? RNG_THREEFRY : RNG_PHILOX, seed);
        const auto first_elements = [&] {
          std::vector<std::uint32_t> words(4096);
          for (std::uint32_t& word : words) word = rng_uniform_make(rng, 1).read_scalar();
          return words;
        };
        for (;;) {
          const std::vector<std::uint32_t> words =
              across ? first_elements() : rng_uniform_make(rng, 1 << 22).to_vector();
          if (std::fwrite(words.data(), sizeof words[0], words.size(), stdout) != words.size()) return;
        }
      });
}
