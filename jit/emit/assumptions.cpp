// Collects the tests, and joins them so that each part leaves the loops that it does not depend on.
#include "jit/emit/assumptions.hpp"

#include <algorithm>
#include <utility>

namespace steep::detail::jit {
namespace {

int depth_of(const Value& value) { return value.block() != nullptr ? value.block()->depth : 0; }

}  // namespace

Assumptions::Assumptions(Code& code) : code_(code) {
  code.open(If{});
  block_ = code.current();
}

bool Assumptions::is_known(const Value& value) const { return depth_of(value) < block_->depth; }

bool Assumptions::add_to(std::vector<Value>& tests, const Value& test) {
  if (!is_known(test)) return false;
  if (std::ranges::none_of(tests, [&](const Value& other) { return same(other, test); })) tests.push_back(test);
  return true;
}

bool Assumptions::add(const Value& test) { return add_to(for_each_, test); }
bool Assumptions::add_for_all(const Value& test) { return add_to(for_all_, test); }

/// All shifts of one position make one interval, whose ends leave the loop over that position.
void Assumptions::narrow(Interval interval) {
  while (const auto terms = code_.terms_of(interval.position)) {
    const auto& [position, shift] = *terms;
    if (depth_of(shift) >= depth_of(position)) break;
    interval = {position, code_.let(interval.least - shift), code_.let(interval.most - shift)};
  }
  const auto known =
      std::ranges::find_if(intervals_, [&](const Interval& other) { return same(other.position, interval.position); });
  if (known == intervals_.end()) return intervals_.push_back(std::move(interval));
  known->least = code_.let(maximum(known->least, interval.least));
  known->most = code_.let(minimum(known->most, interval.most));
}

bool Assumptions::add_inside(const Index& index, int lanes, const Value& extent) {
  if (index.has_offsets() || !is_known(index.base) || !is_known(extent)) return false;
  excludes_edges_ = true;
  if (index.is_ramp()) {
    narrow({index.base, 0, code_.let(extent - lanes)});
    return true;
  }
  // As an unsigned number, a position before the array lies beyond it.
  const Type type = unsigned_like(extent.type());
  return add(cast(index.base, type) < cast(extent, type));
}

Value Assumptions::all_of(std::vector<Value> tests, Value first) {
  std::ranges::stable_sort(tests, {}, depth_of);
  for (const Value& test : tests) first = code_.let(first && test);
  return first;
}

Value Assumptions::close() {
  for (const auto& [position, least, most] : intervals_) add(position >= least && position <= most);
  Value everywhere = all_of(for_all_, 1);
  std::get<If>(block_->owner).condition = all_of(for_each_, everywhere);
  code_.close();
  return everywhere;
}

}  // namespace steep::detail::jit
