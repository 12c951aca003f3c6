// Kernels stand in their program in the order in which they were planned, so that a second process finds it on disk.
#include "jit/engine/plans.hpp"

#include <algorithm>
#include <mutex>

#include "core/ir/loops.hpp"

namespace steep::detail::jit {

struct Variants {
  explicit Variants(std::shared_ptr<const Survey> stages) : survey(std::move(stages)) {}

  std::shared_ptr<BuiltPlan> find(const Ways& ways) {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find(plans, ways, &BuiltPlan::ways);
    return found == plans.end() ? nullptr : *found;
  }

  void add(std::shared_ptr<BuiltPlan> plan) {
    constexpr std::size_t kMostPlans = 16;
    const std::lock_guard lock(mutex);
    if (plans.size() == kMostPlans) plans.erase(plans.begin());
    plans.push_back(std::move(plan));
  }

  std::shared_ptr<const Survey> survey;
  std::mutex mutex;
  std::vector<std::shared_ptr<BuiltPlan>> plans;
};

Ways ways_for(const Survey& survey, Piece& piece, const Trace& whole, const Target& target) {
  piece.bind(whole, 0);
  Ways ways = choose_ways(survey, piece.trace, target);
  for (Id pass = 1; pass < piece.stretch.passes && !ways.empty(); ++pass) {
    const std::vector<Shape> before = piece.trace.bindings.shapes;
    piece.bind(whole, pass);
    if (piece.trace.program.bodies.empty() && piece.trace.bindings.shapes == before) continue;
    ways.keep_common(choose_ways(survey, piece.trace, target));
  }
  return ways;
}

std::shared_ptr<BuiltPlan> Plans::find(const Trace& trace, const Target& target) {
  const std::shared_ptr<Variants> variants = plans_.find(trace.program);
  return variants ? variants->find(choose_ways(*variants->survey, trace, target)) : nullptr;
}

std::shared_ptr<Variants> Plans::variants_of(const Program& program) {
  if (std::shared_ptr<Variants> known = plans_.find(program)) return known;
  std::optional<Survey> survey = Survey::of(program);
  return survey ? plans_.insert(program, std::make_shared<Variants>(std::make_shared<Survey>(std::move(*survey))))
                : nullptr;
}

bool Plans::keeps_loops_on_device(const Trace& trace, const Target& target) {
  const std::shared_ptr<Variants> variants = variants_of(trace.program);
  if (!variants) return false;
  const Merges merges = choose_merges(*variants->survey, trace, target);
  for (Id id = 0; id < trace.program.size(); ++id) {
    if (is_replayed_loop(trace.program[id].op) && way_of(*variants->survey, merges, id) == LoopWay::Replayed)
      return false;
  }
  return true;
}

std::shared_ptr<BuiltPlan> Plans::find_or_add(Piece& piece, const Trace& whole, const Target& target, Batch& batch) {
  const std::shared_ptr<Variants> variants = variants_of(piece.trace.program);
  if (!variants) return nullptr;
  const Ways ways = ways_for(*variants->survey, piece, whole, target);
  if (auto found = variants->find(ways)) return found;
  for (const auto& [owner, waiting] : batch) {
    if (owner == variants && waiting->ways == ways) return waiting;
  }
  auto built =
      std::make_shared<BuiltPlan>(BuiltPlan{make_plan(*variants->survey, ways, target), ways, variants->survey});
  batch.emplace_back(variants, built);
  return built;
}

void Plans::build(Device& device, const Batch& batch) {
  for (const Type index_type : {Type::I32, Type::I64}) {
    const auto key_of = [&](const std::string& text) { return std::string(name_of(index_type)) + text; };
    std::vector<std::string> texts;
    std::vector<std::shared_ptr<BuiltKernel>> added;
    Dialect dialect{};
    for (const auto& [variants, built] : batch) {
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
    const std::vector<BuiltKernel> built = build_kernels(device, texts, dialect);
    for (std::size_t number = 0; number < texts.size(); ++number) {
      *added[number] = built[number];
      kernels_.insert(key_of(texts[number]), added[number]);
    }
  }
  for (const auto& [variants, built] : batch) variants->add(built);
}

void Plans::clear() {
  plans_.clear();
  kernels_.clear();
}

}  // namespace steep::detail::jit
