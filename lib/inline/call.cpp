// Collects a CL object's arguments, and makes the call.
#include "lib/inline/call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>
#include <span>
#include <steep/error.hpp>
#include <string_view>
#include <utility>

#include "core/support/counters.hpp"
#include "core/support/log.hpp"
#include "core/support/profile.hpp"
#include "core/support/text.hpp"
#include "lib/inline/buffers.hpp"
#include "lib/language/complex/parts.hpp"
#include "lib/runtime/context.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/runtime/storage.hpp"

namespace steep::detail {
namespace {

jit::Kernel& pick_kernel(const jit::Module& module, const std::string& name) {
  if (name.empty() && module.kernels.size() == 1) return *module.kernels.begin()->second;
  if (module.kernels.contains(name)) return module.kernel(name);
  if (module.kernels.empty()) throw ArgumentError("CL: the source has no kernel");
  std::vector<std::string_view> names;
  names.reserve(module.kernels.size());
  for (const auto& [known, kernel] : module.kernels) names.emplace_back(known);
  throw ArgumentError(fmt::format(
      "CL: {} the kernels {}",
      name.empty() ? "give a KernelName, because the source has" : fmt::format("'{}' is not among", printable(name)),
      fmt::join(names, ", ")));
}

/// NVIDIA's driver runs larger groups than it reports for a kernel, so only a launch shows the true limit.
void launch_or_refuse(jit::Device& device, jit::Kernel& kernel, std::span<const jit::KernelArgument> arguments,
                      const jit::Grid& grid) try {
  device.launch(kernel, arguments, grid);
} catch (const DeviceError&) {
  if (grid.local[0] * grid.local[1] * grid.local[2] <= kernel.largest_group) throw;
  throw ArgumentError(
      fmt::format("kernel {}: with LocalWork({}), the group is larger than the {} that the kernel allows", kernel.name,
                  fmt::join(grid.local, ", "), kernel.largest_group));
}

void run(KernelCall& call, const std::vector<Parameter>& parameters, jit::Device& device, jit::Kernel& kernel,
         const jit::Grid& grid) {
  std::vector<const Value*> arrays;
  std::vector<Node*> nodes;
  const auto is_written = [&](std::size_t k) {
    return parameters[k].is_writable() && !std::get<ArrayArgument>(call.arguments[k]).promised_read_only;
  };
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    auto* argument = std::get_if<ArrayArgument>(&call.arguments[k]);
    if (argument == nullptr) continue;
    arrays.push_back(&argument->array());
    nodes.push_back(&argument->array().node());
  }
  const std::uint64_t traces = counters.jit_traces;
  evaluate(nodes, call.site, Destination::OwnKernel);

  std::map<Value*, jit::BufferPtr> outputs;
  std::vector<jit::KernelArgument> passed;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (auto* argument = std::get_if<ArrayArgument>(&call.arguments[k]); argument != nullptr && is_written(k)) {
      jit::BufferPtr& buffer = outputs[argument->variable != nullptr ? argument->variable : &argument->value];
      if (!buffer) buffer = buffer_to_write(argument->array(), device);
      passed.emplace_back(buffer);
    } else if (argument != nullptr) {
      passed.emplace_back(buffer_to_read(argument->array(), device));
    } else if (const auto* local = std::get_if<LocalArgument>(&call.arguments[k])) {
      passed.emplace_back(nullptr, local->elements * local->element_size);
    } else {
      const auto& bytes = std::get<StructArgument>(call.arguments[k]);
      passed.emplace_back(bytes.data(), bytes.size());
    }
  }
  // Everything that can fail comes before the launch, which may overwrite an array in place.
  std::vector<Value> results;
  results.reserve(outputs.size());
  for (const auto& [variable, buffer] : outputs) {
    Value& result = results.emplace_back(written(*variable, buffer, arrays));
    if (buffer) result.node().storage->ends_inline_kernel = true;
    // A kernel may write any byte to a mask. Loading it on the device makes that true or false.
    if (result.type() == Type::Bool) result = duplicate(result);
  }
  log(Topic::Schedule, "{}:{}: the kernel {} goes to the JIT, because it is inline OpenCL", call.site.file,
      call.site.line, kernel.name);
  launch_or_refuse(device, kernel, passed, grid);
  if (counters.jit_traces == traces) ++counters.jit_traces;
  for (std::size_t k = 0; const auto& [variable, buffer] : outputs) *variable = std::move(results[k++]);
}

bool variable_is_written(const KernelCall& call, const std::vector<Parameter>& parameters, const Value& variable) {
  for (std::size_t k = 0; k < std::min(parameters.size(), call.arguments.size()); ++k) {
    const auto* const argument = std::get_if<ArrayArgument>(&call.arguments[k]);
    if (argument != nullptr && argument->variable == &variable && parameters[k].is_writable()) return true;
  }
  return false;
}

/// A variable that the kernel writes is taken as it is now. Any other may be gone.
void renew_stand_ins(KernelCall& call, const std::vector<Parameter>& parameters) {
  for (auto& [variable, stand_in] : call.stand_ins) {
    if (variable_is_written(call, parameters, stand_in)) stand_in = interleaved(*variable);
  }
}

}  // namespace

std::string_view c_string(const char* text) {
  if (text == nullptr) throw ArgumentError("CL: the source is a null pointer");
  return text;
}

UntypedCall::UntypedCall(const KernelSource& source) : call_(std::make_unique<KernelCall>()) {
  call_->source = source.text;
  call_->site = source.site;
  call_->statement = source.statement;
  call_->exceptions_at_start = std::uncaught_exceptions();
}
UntypedCall::UntypedCall(UntypedCall&&) noexcept = default;
UntypedCall::~UntypedCall() = default;

KernelCall& UntypedCall::pending() {
  if (!call_ || call_->made) throw ArgumentError("CL: this call has already been made, or was moved from");
  return *call_;
}

void UntypedCall::add_variable(Value& variable) {
  pending().arguments.emplace_back(ArrayArgument{variable, &variable, false});
}
void UntypedCall::add_array(const Value& array, bool promised_read_only) {
  pending().arguments.emplace_back(ArrayArgument{array, nullptr, promised_read_only});
}
void UntypedCall::add_variable(Complex& variable) {
  add_variable(pending().stand_ins.insert_or_assign(&variable, interleaved(variable)).first->second);
}
void UntypedCall::add_array(const Complex& array, bool promised_read_only) {
  add_array(interleaved(array), promised_read_only);
}
void UntypedCall::add_number(Number number) { pending().arguments.emplace_back(number); }
void UntypedCall::add_bytes(const void* data, std::size_t size) {
  const auto* const bytes = static_cast<const std::byte*>(data);
  pending().arguments.emplace_back(StructArgument(bytes, bytes + size));
}
void UntypedCall::add_local(std::size_t elements, std::size_t element_size, const Type* type) {
  pending().arguments.emplace_back(
      LocalArgument{elements, element_size, type != nullptr ? std::optional(*type) : std::nullopt});
}
void UntypedCall::add_type(const std::string& name, Type type) { pending().definitions.add_type(name, type); }
void UntypedCall::add(const Define& macro) { pending().definitions.add_number(macro.name, macro.number); }
void UntypedCall::add(const GlobalWork& work) { pending().global = work.size; }
void UntypedCall::add(const LocalWork& work) { pending().local = work.size; }
void UntypedCall::add(const KernelName& kernel) { pending().kernel_name = kernel.name; }
void UntypedCall::add(const ChaiRules&) { pending().chai_rules = true; }

void UntypedCall::launch() {
  KernelCall call = std::exchange(pending(), {});
  call_->made = true;
  const std::shared_ptr<jit::Device> owner = require_device();
  const profile::Blame blame(call.site);
  jit::Device& device = *owner;
  const std::shared_ptr<jit::Module> module = build_with_signatures(device, call.definitions.complete(call.source));
  jit::Kernel& kernel = pick_kernel(*module, call.kernel_name);
  const std::vector<Parameter> parameters = parameters_of(*module, kernel.name);
  renew_stand_ins(call, parameters);
  match_arguments(call, parameters, kernel, device.facts());
  const jit::Grid grid = grid_of(call, parameters, kernel, device.facts());
  if (std::ranges::count(grid.global, 0) != 0) return;
  run(call, parameters, device, kernel, grid);
  for (const auto& [variable, written] : call.stand_ins) {
    if (variable_is_written(call, parameters, written)) *variable = deinterleaved(written);
  }
}

void UntypedCall::end(bool known_temporary) {
  if (!call_ || call_->made || std::uncaught_exceptions() > call_->exceptions_at_start) return;
  if (known_temporary || !call_->statement.expired()) return launch();
  if (!call_->arguments.empty())
    throw ArgumentError("CL: a call that is kept in a variable needs run(), and this one was never run");
}

}  // namespace steep::detail
