// Applies a rule in the order of core/ir/order.hpp.
#include "interp/reduction.hpp"

#include <algorithm>
#include <vector>

#include "core/ir/order.hpp"
#include "core/support/with_fma.hpp"
#include "interp/reducers.hpp"

namespace steep::detail::interp {
namespace {

template <class T, class Rule>
class OrderedReduction final : public Reduction {
 public:
  OrderedReduction(Rule rule, Split split, void* out)
      : identity_(rule.identity),
        inner_(split.inner),
        block_(split.length * split.inner),
        lanes_(std::min(split.length, order::kLanes) * inner_, identity_),
        out_(static_cast<Result*>(out)) {}

  void feed(const void* elements, std::size_t count) override {
    for (const T* next = static_cast<const T*>(elements); count > 0;) {
      const std::size_t lane = done_ % lanes_.size();
      const std::size_t run = std::min({count, lanes_.size() - lane, block_ - done_});
      with_fma([states = &lanes_[lane], next, run, done = done_, inner = inner_] {
        for (std::size_t i = 0; i < run; ++i)
          states[i] = Rule::combine(states[i], Rule::lift(next[i], (done + i) / inner));
      });
      next += run;
      count -= run;
      done_ += run;
      if (done_ % (order::kChunk * inner_) == 0 || done_ == block_) end_chunk();
      if (done_ == block_) end_block();
    }
  }

 private:
  using State = typename Rule::State;
  using Result = decltype(Rule::finish({}));

  void combine_rows(const State* left, const State* right, State* out) const {
    const std::size_t count = inner_;
    with_fma([=] {
      for (std::size_t i = 0; i < count; ++i) out[i] = Rule::combine(left[i], right[i]);
    });
  }

  /// Folds the lanes into one row, and joins it to the subtrees of its size.
  void end_chunk() {
    State* const row = lanes_.data();
    for (std::size_t gap = inner_; gap < lanes_.size(); gap *= 2) {
      for (std::size_t left = 0; left + gap < lanes_.size(); left += 2 * gap) {
        combine_rows(row + left, row + left + gap, row + left);
      }
    }
    for (std::size_t pairs = chunks_++; pairs % 2 == 1; pairs /= 2) join_last_subtree(row);
    subtrees_.insert(subtrees_.end(), row, row + inner_);
    std::ranges::fill(lanes_, identity_);
  }

  void join_last_subtree(State* row) {
    combine_rows(&subtrees_[subtrees_.size() - inner_], row, row);
    subtrees_.resize(subtrees_.size() - inner_);
  }

  void end_block() {
    State* const row = lanes_.data();
    while (!subtrees_.empty()) join_last_subtree(row);
    out_ = std::transform(row, row + inner_, out_, Rule::finish);
    std::fill_n(row, inner_, identity_);
    done_ = chunks_ = 0;
  }

  State identity_;
  std::size_t inner_, block_;  // a block is the elements behind one row of results
  std::vector<State> lanes_, subtrees_;
  std::size_t done_ = 0, chunks_ = 0;
  Result* out_;
};

}  // namespace

std::unique_ptr<Reduction> start_reduction(prim::Reduce reduce, const Source& input, void* out) {
  std::unique_ptr<Reduction> reduction;
  with_type(input.type, [&]<class T>(T) {
    with_rule<T>(reduce.reducer, [&]<class Rule>(const Rule& rule) {
      reduction = std::make_unique<OrderedReduction<T, Rule>>(rule, Split(input.shape, reduce.axes), out);
    });
  });
  return reduction;
}

}  // namespace steep::detail::interp
