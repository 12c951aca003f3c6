// An account of the memory that a gradient keeps from its forward phase for its backward phase.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace steep::detail::passes {

struct Kept {
  std::size_t bytes = 0;
  std::size_t state_bytes = 0;     ///< what one pass or operation takes, however often it is computed again
  std::size_t heaviest_bytes = 0;  ///< of the largest array that is kept
  std::size_t width = 1;           ///< of that array
  std::vector<std::string> notes;  ///< a sentence on each choice, for `explain`

  /// Remembers an array if it is the largest so far. It does not add to `bytes`.
  void note_array(std::size_t array_bytes, std::size_t array_width) {
    if (array_bytes > heaviest_bytes) width = array_width;
    heaviest_bytes = std::max(heaviest_bytes, array_bytes);
  }
};

/// For a note, as in "1.5 GB".
std::string size_in_words(std::size_t bytes);

}  // namespace steep::detail::passes
