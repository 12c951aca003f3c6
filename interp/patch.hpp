// Applies a small update or a scatter to the memory of its base.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ir/operation.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

/// The elements that patches have replaced in some arrays. Unless the changes are kept, it puts them back at the end of
/// its life.
class Undo {
 public:
  /// `outer` may watch more arrays, for longer.
  Undo(std::vector<const void*> arrays, Undo* outer) : arrays_(std::move(arrays)), outer_(outer) {}
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo();

  /// Whether the record for an array has grown as large as a copy of it would be.
  bool has_outgrown(const void* array, std::size_t bytes) const;
  /// Before the write.
  void note(const void* array, void* place, std::size_t bytes);
  void keep_changes() { places_.clear(); }

 private:
  struct Place {
    void* at;
    std::size_t bytes;
  };
  bool watches(const void* array) const;

  std::vector<const void*> arrays_;
  Undo* outer_;
  std::vector<Place> places_;
  std::vector<std::byte> before_;
};

/// `array` has the elements of the first operand.
void apply_patch(const Operation&, std::span<const Source> operands, void* array, Undo&);

}  // namespace steep::detail::interp
