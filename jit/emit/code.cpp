// Places and numbers values, and spells the functions of the table.
#include "jit/emit/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

std::string spelling_of(const Function& function, Type domain, bool native) {
  const Spelling& spelling = function.spelling;
  for (const auto& [applies, text] :
       {std::pair(native && domain == Type::F32, spelling.native), std::pair(domain == Type::Bool, spelling.mask),
        std::pair(is_signed_integer(domain), spelling.signed_integer), std::pair(!is_real(domain), spelling.integer),
        std::pair(true, spelling.all)}) {
    if (applies && !text.empty()) return std::string(text);
  }
  return std::string(function.name) + std::array{"({0})", "({0}, {1})", "({0}, {1}, {2})"}[function.arity - 1];
}

std::string spell(const std::string& spelling, const std::array<std::string, kMostOperands>& operands, Type domain,
                  Type result, int width) {
  return fmt::format(fmt::runtime(spelling), operands[0], operands[1], operands[2],
                     fmt::arg("T", cl_type(domain, width)), fmt::arg("I", cl_type(signed_like(domain), width)),
                     fmt::arg("U", cl_type(unsigned_like(domain), width)), fmt::arg("R", cl_type(result, width)),
                     fmt::arg("f", domain == Type::F32 ? "f" : ""));
}

int lanes_for_each_call(const Function& function, Type domain, int width) {
  if (function.accuracy == Accuracy::DevicePerLane) return 1;
  // With AVX-512, PoCL 3.1's functions of eight doubles are broken: fmod hangs, and powr is wrong.
  return function.accuracy == Accuracy::Device && domain == Type::F64 ? std::min(width, 4) : width;
}

}  // namespace

std::string Term::widened(int lanes) const {
  return lanes == width ? text : fmt::format("(({}){})", cl_type(type, lanes), text);
}

Term Code::let(Type type, int width, const std::string& expression, std::initializer_list<Term> operands) {
  return let(type, width, expression, std::span(operands.begin(), operands.size()));
}

Term Code::let(Type type, int width, const std::string& expression, std::span<const Term> operands) {
  Term& known = known_[fmt::format("{}{} {}", name_of(type), width, expression)];
  if (!known.text.empty() && known.in_scope()) return known;
  Block* const before = std::exchange(current_, deepest(operands));
  known = read(type, width, expression);
  current_ = before;
  return known;
}

Block* Code::deepest(std::span<const Term> terms) {
  Block* block = outermost_;
  for (const Term& term : terms) {
    if (term.block != nullptr && term.block->depth > block->depth) block = term.block;
  }
  return block;
}

Term Code::read(Type type, int width, std::string_view expression, std::string_view name) {
  Term term{name.empty() ? new_name("v") : std::string(name), type, width, current_};
  line(fmt::format("const {} {} = {};", cl_type(type, width), term.text, expression));
  return term;
}

Term Code::apply(const Function& function, Type domain, std::span<const Term> operands, bool fast) {
  const Type result = function.on(domain).result;
  const int width = std::ranges::max(operands, {}, &Term::width).width;
  const int at_once = lanes_for_each_call(function, domain, width);
  std::array<std::string, kMostOperands> texts;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    texts[k] = operands[k].width > at_once ? operands[k].text + ".LANE" : operands[k].widened(at_once);
    if (function.spelling.in_library && at_once == 1 && is_real(operands[k].type) && !target_.gpu)
      texts[k] = fmt::format("steep_opaque_{}({})", cl_type(operands[k].type), texts[k]);
  }
  std::string expression = spell(spelling_of(function, domain, fast && target_.gpu), texts, domain, result, at_once);
  if (at_once < width) expression = for_each_lane(cl_type(result, width), width, expression, at_once);
  // A scalar comparison gives 1, and a vector one gives lanes as wide as its operands'.
  if (result == Type::Bool && domain != Type::Bool && (width == 1 || size_of(domain) == 8)) {
    expression = fmt::format("{}({})", width == 1 ? "-" : "convert_" + cl_type(result, width), expression);
  }
  return let(result, width, expression, operands);
}

Term Code::apply(std::string_view function, std::initializer_list<Term> operands) {
  return apply(find_function(function), std::prev(operands.end())->type, {operands.begin(), operands.size()});
}

Term Code::convert(const Term& term, Type type) {
  return term.type == type ? term : apply(cast_function(type), term.type, {&term, 1});
}

std::string Code::new_name(std::string_view stem) {
  return fmt::format("{}{}", stem, name_counts_[std::string(stem)]++);
}

void Code::add_line(Block& block, std::string_view statement) {
  block.text.append(2 * static_cast<std::size_t>(block.depth + 1), ' ').append(statement) += '\n';
}

void Code::open(std::string_view header) {
  Block& block = blocks_.emplace_back(Block{current_, current_->depth + 1});
  block.text = fmt::format("{:{}}{}{}{{\n", "", 2 * block.depth, header, header.empty() ? "" : " ");
  current_ = &block;
}

void Code::close() {
  current_->open = false;
  current_->parent->text += std::exchange(current_->text, {});
  current_ = current_->parent;
  line("}");
}

}  // namespace steep::detail::jit
