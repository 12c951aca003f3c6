// The derivative of a result by one value, as it is added up from the value's uses.
#pragma once

#include <array>
#include <vector>

#include "core/ir/builder.hpp"

namespace steep::detail::passes {

/// A term that is 0 outside a box, which lies inside its array.
struct BoxTerm {
  Id values;  ///< It has the array's extents along the axes that have no start.
  std::array<Id, kAxes.size()> starts{kNone, kNone, kNone, kNone};
};

/// A term that is 0 but at some flat positions. Those outside the array are skipped.
struct ScatteredTerm {
  Id flat, values;
  bool are_distinct;
};

/// A use that broadcasts the value gives a term of its own, larger shape. Terms are added shape by shape, and the sums
/// over the broadcast axes come last. So a parameter that each path uses in each pass is summed over the paths just
/// once.
class Cotangent {
 public:
  Cotangent(Type type, const Shape& shape) : type_(type), shape_(shape) {}

  void add(TraceBuilder&, Id term);
  /// These two cost what the term has, and not what the value has.
  void add(TraceBuilder&, const BoxTerm&);
  void add(TraceBuilder&, const ScatteredTerm&);

  /// One for each shape.
  const std::vector<Id>& terms() const { return terms_; }
  /// Removes the term of a shape. It is 0 if there is none.
  Id take(TraceBuilder&, const Shape&);
  /// In the value's own shape.
  Id total(TraceBuilder&) const;

 private:
  Type type_;
  Shape shape_;
  std::vector<Id> terms_;
};

/// The transpose of a broadcast. The sum along X comes last, so that it is the only one that joins paths.
Id summed_to(TraceBuilder&, Id term, const Shape&);

}  // namespace steep::detail::passes
