// Keeps each thread's list of rules, and tries them on each new node.
#include "lib/trace/rewriting.hpp"

#include <utility>

#include "core/ir/primitives.hpp"
#include "lib/trace/rule.hpp"

namespace steep::detail {
namespace {

struct NumberedRule {
  std::uint64_t number;
  std::weak_ptr<const Rule> rule;  ///< so that it may end in any order, and on any thread
};

/// Rules are numbered in the order of their making, and those from `first_active_rule` on apply.
struct Rules {
  std::vector<NumberedRule> all;
  std::uint64_t made = 0;

  ~Rules() { is_rewriting = false; }
};
thread_local Rules rules;
constexpr std::uint64_t kNoRule = UINT64_MAX;
thread_local constinit std::uint64_t first_active_rule = 0;
thread_local constinit const Node* last_by_user = nullptr;

/// The oldest rule from a number on that is still alive, and its number.
std::pair<std::shared_ptr<const Rule>, std::uint64_t> next_rule(std::uint64_t first) {
  for (const auto& [number, watched] : rules.all) {
    if (number < first) continue;
    if (std::shared_ptr<const Rule> rule = watched.lock()) return {std::move(rule), number};
  }
  return {};
}

}  // namespace

std::shared_ptr<const Rule> use_rule(RuleDefinition definition) {
  auto rule = std::make_shared<const Rule>(std::move(definition));
  rules.all.push_back({rules.made++, rule});
  is_rewriting = true;
  return rule;
}

Value apply_rules(Value array, Writer writer) {
  last_by_user = writer == Writer::User ? &array.node() : nullptr;
  if (first_active_rule == kNoRule || array.node().op.role() == Role::Control) return array;
  std::erase_if(rules.all, [](const NumberedRule& each) { return each.rule.expired(); });
  is_rewriting = !rules.all.empty();
  for (auto next = next_rule(first_active_rule); next.first; next = next_rule(next.second + 1)) {
    const auto variables = next.first->match(array, writer);
    if (!variables) continue;
    const RewritePause only_later_ones;
    first_active_rule = next.second + 1;
    return next.first->replacement(*variables, array.shape());
  }
  return array;
}

RewritePause::RewritePause()
    : first_active_(std::exchange(first_active_rule, kNoRule)), was_rewriting_(std::exchange(is_rewriting, true)) {}

RewritePause::~RewritePause() {
  first_active_rule = first_active_;
  is_rewriting = was_rewriting_;
}

Writer RewritePause::writer_of(const Value& array) {
  return &array.node() == last_by_user ? Writer::User : Writer::Library;
}

}  // namespace steep::detail
