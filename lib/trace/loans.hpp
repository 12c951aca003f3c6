// Finds the stored arrays that an evaluation may write over, because nothing can reach them once it is done.
//
//     eval(a);
//     a[i] = 1;             only this write refers to the old array
//     eval(a);              and lets go of it here
//
// While the evaluation lasts, another thread could still reach such an array through a node that is not stored yet. It
// finds the array marked, and waits.
#pragma once

#include <vector>

#include "lib/trace/walk.hpp"

namespace steep::detail {

struct EndLoan {
  void operator()(Node*) const;
};
/// A node that is Lent::Now. Unless it has been made Lent::ForGood, it is as before once this has gone.
using LentNode = std::unique_ptr<Node, EndLoan>;

/// Marks them. They are the bases of patches and the operands of replayed loops. The caller has the graph's mutex.
std::vector<LentNode> lend_spent_arrays(Walk&);

/// Whether the walk needs an array that another thread's evaluation has marked.
bool meets_loan(const Walk&);

}  // namespace steep::detail
