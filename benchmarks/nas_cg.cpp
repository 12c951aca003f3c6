// Times and verifies NAS CG in each class.
#include "nas_cg.hpp"

#include <fmt/format.h>

#include "harness.hpp"

namespace bench {

void nas_cg(Harness& harness) {
  for (const nas::Class& problem : nas::kClasses) {
    const std::string name = fmt::format("nas_cg_{}", problem.name);
    if (!harness.wants(name) || !steep::current_device().value_or(steep::DeviceInfo{}).fp64) continue;
    const steep::SparseMatrix<double> A = nas::matrix(problem);
    nas::Result result{};
    harness.compare(name, checks::numbers({{problem.zeta, nas::kTolerance * problem.zeta}}),
                    {{"steep", [&] { result = nas::run(problem, A); }, [&] { return std::vector{result.zeta}; }}});
    fmt::print("{:<20} zeta is {:.13f}, and the last residual {:.1e}\n", name, result.zeta, result.residual);
  }
}

}  // namespace bench
