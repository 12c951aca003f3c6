// Walks a kernel from its end, so that it meets every reader of a name before its definition.
#include "jit/kernel/unused.hpp"

#include <algorithm>

namespace steep::detail::jit {
namespace {

bool is_empty_block(const statement::Any& statement) {
  const auto* const nested = std::get_if<statement::Nested>(&statement);
  return nested != nullptr && (nested->body == nullptr || nested->body->statements.empty());
}

class Liveness {
 public:
  void sweep(Block* block) {
    if (block == nullptr) return;
    std::vector<statement::Any> kept;
    for (auto next = block->statements.rbegin(); next != block->statements.rend(); ++next) {
      if (const auto* const branch = std::get_if<If>(&*next); branch != nullptr && small_integer(branch->condition))
        *next = statement::Nested{small_integer(branch->condition) != 0 ? branch->body : branch->otherwise};
      const auto* const definition = std::get_if<statement::Define>(&*next);
      if (definition != nullptr && !used_.contains(definition->name)) continue;
      std::visit([this](const auto& statement) { visit(statement); }, *next);
      if (!is_empty_block(*next)) kept.push_back(std::move(*next));
    }
    std::ranges::reverse(kept);
    block->statements = std::move(kept);
  }

 private:
  void use(const Value& value) {
    if (value.empty()) return;
    if (value.root_if<node::Name>() != nullptr) used_.insert(value);
    for (const Value& operand : value.operands()) use(operand);
  }

  void visit(const statement::Define& definition) { use(definition.value); }
  void visit(const statement::Declare& declaration) { use(declaration.first); }
  void visit(const statement::Assign& assignment) { use(assignment.value); }
  void visit(const statement::Store& store) {
    for (const Value& value :
         {store.array, store.index.base, store.index.offsets, store.lanes.live, store.value, store.skips_cache})
      use(value);
  }
  void visit(const statement::Call& call) { use(call.call); }
  void visit(statement::Break) {}
  void visit(statement::Continue) {}
  void visit(statement::Barrier) {}
  void visit(const If& branch) {
    sweep(branch.otherwise);
    sweep(branch.body);
    use(branch.condition);
  }
  void visit(const For& loop) {
    sweep(loop.body);
    for (const Value& value : {loop.first, loop.condition, loop.next}) use(value);
  }
  void visit(const While& loop) {
    sweep(loop.body);
    use(loop.condition);
  }
  void visit(statement::Nested nested) { sweep(nested.body); }

  ValueSet used_;
};

}  // namespace

void remove_unused_code(Code& code) { Liveness().sweep(&code.body()); }

}  // namespace steep::detail::jit
