// Lays out statements in their blocks, and then a whole kernel.
#include "jit/kernel/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "jit/kernel/spell.hpp"

namespace steep::detail::jit {
namespace {

std::string pragma_of(const Unroll& unroll) {
  switch (unroll.how) {
    case Unroll::How::AsItLikes:
      break;
    case Unroll::How::Never:
      return "_Pragma(\"nounroll\") ";
    case Unroll::How::Fully:
      return "_Pragma(\"unroll\") ";
    case Unroll::How::ByPasses:
      return fmt::format("_Pragma(\"unroll {}\") ", unroll.passes);
  }
  return "";
}

/// "break;" or "continue;" if that is all of a block, or else nothing.
std::string_view lone_jump(const Block& block) {
  if (block.statements.size() != 1) return "";
  if (std::holds_alternative<statement::Break>(block.statements[0])) return "break;";
  return std::holds_alternative<statement::Continue>(block.statements[0]) ? "continue;" : "";
}

class StatementPrinter {
 public:
  explicit StatementPrinter(bool gpu) : gpu_(gpu) {}

  std::string print(const Block& body) && {
    write_statements(body);
    return std::move(text_);
  }

 private:
  std::string text_of(const Value& value) const { return value_text(value, gpu_); }
  void line(std::string_view statement) { text_.append(2 * depth_, ' ').append(statement) += '\n'; }

  void write_statements(const Block& block) {
    ++depth_;
    for (const statement::Any& next : block.statements) std::visit([this](const auto& one) { write(one); }, next);
    --depth_;
  }

  void write_block(const std::string& header, const Block& body) {
    line(header + '{');
    write_statements(body);
    line("}");
  }

  /// As `++k`, `k += 4` or `k = n`.
  std::string assignment(const Value& variable, const Value& value) const {
    const std::string name = text_of(variable);
    const auto* const root = value.root_if<node::Infix>();
    const bool updates = root != nullptr && root->op < Operator::Equal && same(value.operands()[0], variable);
    if (!updates) return fmt::format("{} = {}", name, text_of(value));
    const Value& change = value.operands()[1];
    if (root->op == Operator::Add && small_integer(change) == 1 && !is_real(variable.type())) return "++" + name;
    return fmt::format("{} {}= {}", name, operator_text(root->op), text_of(change));
  }

  void write(const statement::Define& definition) {
    const ValueType& type = definition.name.full_type();
    // A scalar's declaration converts by itself.
    const auto* const root = definition.value.root_if<node::Primitive>();
    const bool converts = root != nullptr && *root == node::Primitive::Cast && type.width == 1 && !type.points_to;
    // Never `const`. Clang would try to fold each use, through all the definitions behind it, which takes exponential
    // time if each uses the one before twice.
    line(fmt::format("{} {} = {};", type_text(type), text_of(definition.name),
                     text_of(converts ? definition.value.operands()[0] : definition.value)));
  }

  void write(const statement::Declare& declaration) {
    const ValueType& type = declaration.name.full_type();
    std::string text =
        fmt::format("{}{} {}", qualifier_of(declaration.space),
                    declaration.count == 0 ? type_text(type) : element_text(type), text_of(declaration.name));
    if (declaration.count != 0) text += fmt::format("[{}]", declaration.count);
    if (declaration.alignment != 0) text += fmt::format(" __attribute__((aligned({})))", declaration.alignment);
    if (!declaration.first.empty()) text += " = " + text_of(declaration.first);
    line(text + ';');
  }

  void write(const statement::Assign& assign) { line(assignment(assign.variable, assign.value) + ';'); }

  void write(const statement::Store& store) { line(store_text(store, gpu_) + ';'); }

  void write(const statement::Call& call) { line(text_of(call.call) + ';'); }

  void write(statement::Break) { line("break;"); }
  void write(statement::Continue) { line("continue;"); }

  void write(statement::Barrier barrier) {
    std::vector<std::string_view> fences;
    if (barrier.local) fences.emplace_back("CLK_LOCAL_MEM_FENCE");
    if (barrier.global) fences.emplace_back("CLK_GLOBAL_MEM_FENCE");
    line(fmt::format("barrier({});", fmt::join(fences, " | ")));
  }

  void write(const If& branch) {
    const std::string header = fmt::format("if ({}) ", text_of(branch.condition));
    if (branch.otherwise != nullptr) {
      line(header + '{');
      write_statements(*branch.body);
      write_block("} else ", *branch.otherwise);
    } else if (const std::string_view jump = lone_jump(*branch.body); !jump.empty()) {
      line(header + std::string(jump));
    } else {
      write_block(header, *branch.body);
    }
  }

  void write(const For& loop) {
    const std::string condition = loop.condition.empty() ? "" : ' ' + text_of(loop.condition);
    write_block(fmt::format("{}for ({} {} = {};{}; {}) ", pragma_of(loop.unroll), type_text(loop.counter.full_type()),
                            text_of(loop.counter), text_of(loop.first), condition, assignment(loop.counter, loop.next)),
                *loop.body);
  }

  void write(const While& loop) {
    write_block(fmt::format("{}while ({}) ", pragma_of(loop.unroll), text_of(loop.condition)), *loop.body);
  }

  void write(statement::Nested nested) { write_block("", *nested.body); }

  bool gpu_;
  std::string text_;
  std::size_t depth_ = 0;
};

std::string parameter_type(const Parameter& parameter) {
  const ValueType& type = parameter.name.full_type();
  if (!type.points_to || parameter.use == Parameter::Use::Shared) return type_text(type);
  return fmt::format("{}{}{}* restrict", qualifier_of(*type.points_to),
                     parameter.use == Parameter::Use::Read ? "const " : "", element_text(type));
}

}  // namespace

std::string print_value(const Value& value, const Target& target) { return value_text(value, target.gpu); }

std::string print_body(const Code& code) { return StatementPrinter(code.target().gpu).print(code.body()); }

std::string print_kernel(std::string_view name, std::span<const Parameter> parameters, const Code& code) {
  std::vector<std::string> all, passed, values;
  std::string fields, unpacking;
  for (const Parameter& parameter : parameters) {
    const std::string own_name = print_value(parameter.name, code.target());
    const std::string declaration = fmt::format("{} {}", parameter_type(parameter), own_name);
    all.push_back("\n    " + declaration);
    if (parameter.name.full_type().points_to) {
      passed.push_back(all.back());
      values.push_back(own_name);
    } else {
      fields += fmt::format("  {};\n", declaration);
      values.push_back("given." + own_name);
      unpacking += fmt::format("  {} = {};\n", declaration, values.back());
    }
  }
  std::string before;
  if (!fields.empty()) {
    before = fmt::format("struct __attribute__((aligned(8))) {}_numbers {{\n{}}};\n\n", name, fields);
    passed.push_back(fmt::format("\n    struct {}_numbers given", name));
  }
  if (code.target().gpu) {
    const std::string attribute =
        code.required_group == 0 ? ""
                                 : fmt::format("__attribute__((reqd_work_group_size({}, 1, 1))) ", code.required_group);
    return fmt::format("{}__kernel {}void {}({}) {{\n{}{}}}\n\n", before, attribute, name, fmt::join(passed, ","),
                       unpacking, print_body(code));
  }
  // PoCL compiles three copies of a kernel, but only one of a function that does not ask which work item runs it.
  // The test before the call always holds. Without it, PoCL 7 adds barriers to loops that all work items run alike,
  // and then takes many minutes to compile a kernel that has a dozen of them.
  return fmt::format(
      "{0}static __attribute__((noinline)) void {1}_item(size_t item,{2}) {{\n{3}}}\n\n"
      "__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void {1}({4}) {{\n"
      "  if (get_global_id(0) < get_global_size(0)) {1}_item(get_global_id(0), {5});\n}}\n\n",
      before, name, fmt::join(all, ","), print_body(code), fmt::join(passed, ","), fmt::join(values, ", "));
}

}  // namespace steep::detail::jit
