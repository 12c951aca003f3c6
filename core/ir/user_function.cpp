// A kernel's text calls a user's function by its symbol, and so every cache of kernels tells two texts apart.
#include "core/ir/user_function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>

#include "core/ir/function.hpp"
#include "core/support/hash.hpp"
#include "core/support/registry.hpp"
#include "core/support/text.hpp"

namespace steep::detail {
namespace {

std::string symbol_of(const FunctionDefinition& function) {
  constexpr std::size_t kMostLetters = 24;
  std::string letters = function.name.substr(0, kMostLetters);
  std::erase_if(letters, [](char c) { return !is_word_part(c); });
  std::string all = function.name + '\0' + function.opencl + '\0' + std::string(name_of(function.result));
  for (const Type type : function.operands) all += name_of(type);
  return fmt::format("user_{}_{:016x}", letters, hash_bytes(all.data(), all.size()));
}

/// Counts the operators and the built-in functions of a text. A loop's passes are not known, so they count as a few.
unsigned estimate_cost(std::string_view text) {
  constexpr unsigned kPassesOfLoop = 8;
  constexpr std::string_view kOperators = "+-*/%<>?&|^";
  auto cost =
      static_cast<unsigned>(std::ranges::count_if(text, [&](char c) { return kOperators.find(c) != kOperators.npos; }));
  bool has_loop = false;
  for (const std::string_view word : words_in(text)) {
    const auto row = std::ranges::find(function_table(), word, &Function::name);
    if (row != function_table().end()) cost += row->cost;
    has_loop |= word == "for" || word == "while";
  }
  return std::max(cost, 1U) * (has_loop ? kPassesOfLoop : 1);
}

}  // namespace

std::uint32_t add_user_function(FunctionDefinition function) {
  if (function.name.empty()) throw ArgumentError("define_function: the name is empty");
  const std::string name = fmt::format("\"{}\"", printable(function.name));
  if (function.opencl.find('\0') != std::string::npos)
    throw ArgumentError(fmt::format("define_function: the text of {} has a null character", name));

  const std::string symbol = symbol_of(function);
  auto& sources = Registry<UserSource>::instance();
  const UserSource& source =
      sources[sources.add(symbol, {name, symbol, function.opencl, function.result, function.operands,
                                   to_string(function.site), estimate_cost(function.opencl)})];
  const std::string key = function.host_identity.empty() ? "" : symbol + function.host_identity;
  return Registry<UserFunction>::instance().add(key, {&source, std::move(function.host)});
}

const UserFunction& user_function(std::uint32_t number) { return Registry<UserFunction>::instance()[number]; }

const UserSource* find_user_source(const std::string& symbol) { return Registry<UserSource>::instance().find(symbol); }

}  // namespace steep::detail
