// Merges equal values, hoists invariant ones, and puts statements into their blocks.
#include "jit/kernel/code.hpp"

#include <algorithm>
#include <utility>

#include "core/ir/shape.hpp"

namespace steep::detail::jit {

namespace {

// Aligned for any of a GPU's vectors.
constexpr ValueType kPoolType{Type::U64, 4, Space::Local};

}  // namespace

std::string Code::new_name(std::string_view stem) {
  const std::string text(stem);
  return text + std::to_string(name_counts_[text]++);
}

Value Code::let(const Value& value) {
  if (value.root_if<node::Name>() != nullptr || value.root_if<node::Literal>() != nullptr) return value;
  Value& name = names_[value];
  if (!name.empty() && name.in_scope()) return name;
  Block* const before = enter(deepest({&value, 1}));
  name = read(value);
  enter(before);
  definitions_.emplace(name, value);
  return name;
}

Value Code::read(const Value& value, std::string_view name) {
  Value result = named(name.empty() ? new_name("v") : std::string(name), value.full_type(), current_);
  add(statement::Define{result, value});
  return result;
}

Value Code::definition_of(const Value& name) const {
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? Value{} : found->second;
}

std::optional<std::pair<Value, Value>> Code::terms_of(const Value& name) const {
  const Value sum = definition_of(name);
  if (sum.empty() || sum.root() != node::Any(node::Infix{Operator::Add})) return {};
  return std::pair(sum.operands()[0], sum.operands()[1]);
}

Value Code::apply(const Function& function, Type domain, std::span<const Value> operands, bool fast) {
  return let(apply_function(function, domain, operands, fast));
}

Value Code::apply(const Function& function, std::initializer_list<Value> operands) {
  return apply(function, std::prev(operands.end())->type(), {operands.begin(), operands.size()});
}

Value Code::convert(const Value& value, Type type) {
  const std::optional<std::int64_t> known = signed_integer(value);
  if (known && is_signed_integer(type) && std::in_range<std::int32_t>(*known)) return literal(type, *known);
  return value.type() == type ? value : apply(cast_function(type), value.type(), {&value, 1});
}

Value Code::variable(std::string name, ValueType type, const Value& first, Space space) {
  Value result = named(std::move(name), type, current_);
  variables_.insert(result);
  add(statement::Declare{result, space, first.empty() ? first : widened(first, type.width)});
  return result;
}

Value Code::array(std::string name, ValueType element, std::size_t count, Space space, std::size_t alignment) {
  if (space == Space::Local && !pool_.empty()) return read(take_from_pool(element, count), name);
  Value result = named(std::move(name), {element.element, element.width, space}, current_);
  add(statement::Declare{.name = result, .space = space, .count = count, .alignment = alignment});
  return result;
}

void Code::reuse_local_memory() {
  pool_used_ = 0;
  if (!pool_.empty()) return;
  // OpenCL allows local memory only in a kernel's outermost block.
  pool_ = named("pool", kPoolType);
  body().statements.insert(body().statements.begin(),
                           statement::Declare{.name = pool_, .space = Space::Local, .count = 1});
}

Value Code::take_from_pool(ValueType element, std::size_t count) {
  const std::size_t bytes = count * static_cast<std::size_t>(element.width) * computed_size_of(element.element);
  const Value start = pool_ + pool_used_;
  pool_used_ += divide_up(bytes, kPoolType.width * sizeof(std::uint64_t));
  std::size_t& size = std::get<statement::Declare>(body().statements.front()).count;
  size = std::max(size, pool_used_);
  return {{element.element, element.width, Space::Local}, node::Primitive::Cast, {start}};
}

void Code::assign(const Value& variable, const Value& value) {
  add(statement::Assign{variable, widened(value, variable.width())});
}

void Code::store(const Value& array, const Value& position, const Value& value) { store(array, {position}, {}, value); }

void Code::store(const Value& array, const Index& index, const Lanes& lanes, const Value& value,
                 const Value& skips_cache) {
  add(statement::Store{array, index, lanes, widened(value, array.width() * lanes.width), skips_cache});
}

void Code::add_if(const Value& condition, statement::Any statement) {
  const Scope branch(*this, If{condition});
  add(std::move(statement));
}

Block* Code::new_block() { return &blocks_.emplace_back(Block{current_, current_->depth + 1}); }

Value Code::counter(std::string name, Type type) { return named(std::move(name), {type}, new_block()); }

void Code::open(Block* block, statement::Any owner) {
  block->owner = std::move(owner);
  current_ = block;
}

void Code::open(If branch) {
  Block* const block = branch.body = new_block();
  open(block, std::move(branch));
}

void Code::open(Else) {
  // The If leaves its block again, so that values which are hoisted from this branch come before it.
  If branch = std::get<If>(std::move(current_->statements.back()));
  current_->statements.pop_back();
  Block* const block = branch.otherwise = new_block();
  open(block, std::move(branch));
}

void Code::open(For loop) {
  Block* const block = loop.body = loop.counter.block();
  open(block, std::move(loop));
}

void Code::open(While loop) {
  Block* const block = loop.body = new_block();
  open(block, std::move(loop));
}

void Code::open(statement::Nested nested) {
  nested.body = new_block();
  open(nested.body, nested);
}

void Code::close() {
  Block* const closed = enter(current_->parent);
  closed->open = false;
  if (closed == outermost_.back()) outermost_.pop_back();
  add(std::move(closed->owner));
}

Block* Code::deepest(std::span<const Value> values) const {
  Block* block = outermost_.back();
  for (const Value& value : values) block = deeper(block, value.block());
  return block;
}

Block* Code::enter(Block* block) { return std::exchange(current_, block); }

}  // namespace steep::detail::jit
