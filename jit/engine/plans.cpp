// Kernels stand in their program in the order in which they were planned, so that a second process finds it on disk.
#include "jit/engine/plans.hpp"

#include <algorithm>

namespace steep::detail::jit {

std::shared_ptr<BuiltPlan> Plans::find_or_add(const Program& program, const Target& target, Batch& batch) {
  if (auto found = plans_.find(program)) return found;
  if (const auto found = batch.find(program); found != batch.end()) return found->second.second;
  std::optional<Plan> plan = make_plan(program, target);
  if (!plan) return nullptr;
  auto built = std::make_shared<BuiltPlan>(BuiltPlan{std::move(*plan), {}});
  batch.try_emplace(program, batch.size(), built);
  return built;
}

void Plans::build(Device& device, const Batch& batch) {
  std::vector<BuiltPlan*> in_order(batch.size());
  for (const auto& [program, entry] : batch) in_order[entry.first] = entry.second.get();

  for (const Type index_type : {Type::I32, Type::I64}) {
    const auto key_of = [&](const std::string& text) { return std::string(name_of(index_type)) + text; };
    std::vector<std::string> texts;
    std::vector<std::shared_ptr<BuiltKernel>> added;
    Dialect dialect{};
    for (BuiltPlan* const built : in_order) {
      if (built->plan.dialect.index_type != index_type) continue;
      dialect = built->plan.dialect;
      for (std::string& text : std::exchange(built->plan.kernels, {})) {
        if (built->kernels.emplace_back(kernels_.find(key_of(text)))) continue;
        const auto number = static_cast<std::size_t>(std::ranges::find(texts, text) - texts.begin());
        if (number == texts.size()) {
          texts.push_back(std::move(text));
          added.push_back(std::make_shared<BuiltKernel>());
        }
        built->kernels.back() = added[number];
      }
    }
    if (texts.empty()) continue;
    const std::shared_ptr<Module> module = device.build({source_of(texts, dialect)});
    for (std::size_t number = 0; number < texts.size(); ++number) {
      *added[number] = {module, &module->kernel(kernel_name(number))};
      kernels_.insert(key_of(texts[number]), added[number]);
    }
  }
  for (const auto& [program, entry] : batch) plans_.insert(program, entry.second);
}

void Plans::clear() {
  plans_.clear();
  kernels_.clear();
}

}  // namespace steep::detail::jit
