// Maps flat positions to Random123's counters, and its words to elements.
#include "rng/generator.hpp"

#include <Random123/philox.h>
#include <Random123/threefry.h>

#include <algorithm>
#include <array>

#include "core/support/with_fma.hpp"
#include "rng/box_muller.hpp"

namespace steep::detail {
namespace {

std::uint32_t low(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
std::uint32_t high(std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32); }

template <class Word>
using Block = std::array<Word, 16 / sizeof(Word)>;

template <class Word>
Block<Word> words(const Stream& stream, std::uint64_t block) {
  const r123array4x32 counter{{low(block), high(block), low(stream.draw), high(stream.draw)}};
  const r123array4x32 w =
      stream.variant == RNG_PHILOX
          ? philox4x32(counter, (philox4x32_key_t{{low(stream.seed), high(stream.seed)}}))
          : threefry4x32(counter, (threefry4x32_key_t{{low(stream.seed), high(stream.seed), 0, 0}}));
  if constexpr (sizeof(Word) == 4) {
    return {w[0], w[1], w[2], w[3]};
  } else {
    return {Word{w[1]} << 32 | w[0], Word{w[3]} << 32 | w[2]};
  }
}

template <class Word>
void fill_words(const Stream& stream, std::size_t first, std::size_t count, Word* out) {
  constexpr std::size_t kEach = Block<Word>().size();
  for (std::size_t done = 0; done < count;) {
    const Block<Word> block = words<Word>(stream, (first + done) / kEach);
    for (std::size_t k = (first + done) % kEach; k < kEach && done < count; ++k) out[done++] = block[k];
  }
}

/// Elements 2k and 2k + 1 come from the words at those positions. Many pairs go together, so that they fill vectors.
template <class Real, class Word>
void fill_normals(const Stream& stream, std::size_t first, std::size_t count, Real* out) {
  constexpr std::size_t kBatch = 256;
  std::array<Word, kBatch> w;
  std::array<Real, kBatch> z;
  for (std::size_t done = 0; done < count;) {
    const std::size_t skipped = (first + done) % 2, taken = std::min(count - done, kBatch - skipped);
    const std::size_t pairs = (skipped + taken + 1) / 2;
    fill_words(stream, first + done - skipped, 2 * pairs, w.data());
    with_fma([&] {
      for (std::size_t k = 0; k < pairs; ++k) exact::box_muller(w[2 * k], w[2 * k + 1], &z[2 * k], &z[2 * k + 1]);
    });
    std::copy_n(&z[skipped], taken, out + done);
    done += taken;
  }
}

}  // namespace

void fill_random(const Stream& stream, Type type, std::size_t first, std::size_t count, void* out) {
  switch (type) {
    case Type::F32:
      return fill_normals<float, std::uint32_t>(stream, first, count, static_cast<float*>(out));
    case Type::F64:
      return fill_normals<double, std::uint64_t>(stream, first, count, static_cast<double*>(out));
    case Type::I64:
    case Type::U64:
      return fill_words(stream, first, count, static_cast<std::uint64_t*>(out));
    default:
      return fill_words(stream, first, count, static_cast<std::uint32_t*>(out));
  }
}

}  // namespace steep::detail
