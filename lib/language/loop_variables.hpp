// The arrays of a loop's state list, in one row.
//
// A body may replace a vector, swap it with another or rebuild it, as long as it keeps the size. Its arrays then lie at
// other addresses, where a Body has not seen them. So they are found again after each pass, and put back by position.
#pragma once

#include <cstddef>
#include <steep/loops.hpp>
#include <string_view>
#include <vector>

namespace steep::detail {

class LoopVariables {
 public:
  /// Throws ArgumentError if an array is listed twice, or if there are too many.
  LoopVariables(std::string_view loop, LoopState);

  /// Call it after a body has run. Throws ArgumentError if that has changed the size of a vector.
  void find_again();

  std::size_t size() const { return addresses_.size(); }
  Value* operator[](std::size_t k) const { return addresses_[k]; }
  Value* const* begin() const { return addresses_.data(); }
  Value* const* end() const { return addresses_.data() + addresses_.size(); }

  /// Gives each vector its size and its arrays back, unless the changes were kept. It must outlive the Body.
  class Undo {
   public:
    explicit Undo(LoopVariables&);
    Undo(const Undo&) = delete;
    Undo& operator=(const Undo&) = delete;
    ~Undo();

    void keep_changes() { is_kept_ = true; }

   private:
    LoopVariables& variables_;
    std::vector<Value> before_;
    bool is_kept_ = false;
  };

 private:
  void list_addresses();

  std::string_view loop_;
  LoopState entries_;
  std::vector<Value*> addresses_;
};

}  // namespace steep::detail
