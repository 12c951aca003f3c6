// Copies elements into a chunk, as words of their size.
#include "interp/chunk.hpp"

#include "core/support/with_fma.hpp"

namespace steep::detail::interp {

void copy_strided(Type type, const void* from, std::int64_t stride, std::size_t count, void* to) {
  if (stride == 1) {
    std::memcpy(to, from, count * size_of(type));
    return;
  }
  with_word_of(type, [&]<class Word>(Word word) {
    Word* const out = static_cast<Word*>(to);
    if (stride == 0) {
      std::memcpy(&word, from, sizeof word);
      // As arguments, the compiler knows that no store changes these three.
      const auto fill = [](Word* first, std::size_t length, Word value) {
        for (std::size_t i = 0; i < length; ++i) std::memcpy(first + i, &value, sizeof value);
      };
      with_fma([&] { fill(out, count, word); });
    } else {
      for (std::size_t i = 0; i < count; ++i)
        std::memcpy(out + i, static_cast<const Word*>(from) + static_cast<std::int64_t>(i) * stride, sizeof word);
    }
  });
}

void read_broadcast(const Source& source, const Shape& shape, Range range, void* out) {
  if (source.shape == shape) return copy_strided(source.type, source.at(range.first), 1, range.count, out);
  if (source.shape.size() == 1) return copy_strided(source.type, source.data, 0, range.count, out);
  each_run(shape, range, [&](const Coordinates& at, std::size_t done, std::size_t count) {
    copy_strided(source.type, source.at(flat_position(source.shape, at)), source.shape.width == 1 ? 0 : 1, count,
                 static_cast<std::byte*>(out) + done * size_of(source.type));
  });
}

}  // namespace steep::detail::interp
