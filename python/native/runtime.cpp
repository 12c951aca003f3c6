// Options, evaluation and the ways to see what ran.
#include <steep/runtime.hpp>

#include "lib/runtime/evaluate.hpp"
#include "python/native/tensor.hpp"
#include "python/native/waiting.hpp"

namespace steep::python {
namespace {

/// Calls `work` with the arrays' parts and the user's line.
template <class Work>
auto waiting_for_all(Work work) {
  return [work](const std::vector<Tensor*>& arrays) {
    const std::vector<Value> parts = all_parts_of(arrays);
    std::vector<const Value*> addresses;
    addresses.reserve(parts.size());
    for (const Value& part : parts) addresses.push_back(&part);
    return wait_for([&](detail::Site site) { return work(addresses, site); });
  };
}

/// A scope object of the library's, which a `with` statement begins and ends.
template <class Use, class Mode>
void bind_scope(nb::module_& module, const char* name) {
  struct Scope {
    std::optional<Use> use;
  };
  nb::class_<Scope>(module, name)
      .def("__init__", [](Scope* place, Mode mode) { (new (place) Scope)->use.emplace(mode); })
      .def("close", [](Scope& scope) { scope.use.reset(); });
}

nb::tuple fields_of(const DeviceInfo& device) {
  return nb::make_tuple(device.name, device.gpu, device.fp64, device.memory);
}

void bind_options(nb::module_& module) {
  nb::enum_<Engine>(module, "Engine")
      .value("auto", Engine::Auto)
      .value("interpreter", Engine::Interpreter)
      .value("jit", Engine::Jit);
  nb::enum_<Math>(module, "Math").value("exact", Math::Exact).value("fast", Math::Fast);
  bind_scope<UseEngine, Engine>(module, "EngineScope");
  bind_scope<UseMath, Math>(module, "MathScope");
  nb::class_<Options>(module, "Options")
      .def(nb::init())
      .def_rw("engine", &Options::engine)
      .def_rw("math", &Options::math)
      .def_rw("device", &Options::device)
      .def_rw("memory_limit", &Options::memory_limit)
      .def_rw("stand_in", &Options::stand_in)
      .def("set_cache_dir",
           [](Options& options, const nb::bytes& path) { options.cache_dir = std::string(path.c_str(), path.size()); });
  module.def("init", [](const Options& options) { wait_for([&](detail::Site) { init(options); }); });
}

}  // namespace

void bind_runtime(nb::module_& module) {
  embed_library();
  bind_options(module);
  module.def("eval", waiting_for_all(detail::eval_all));
  module.def("explain", waiting_for_all([](const auto& arrays, detail::Site) {
               return detail::explain(detail::nodes_of(arrays));
             }));
  module.def("finish", [] { wait_for([](detail::Site) { finish(); }); });
  module.def("shutdown", [] { wait_for([](detail::Site) { shutdown(); }); });
  module.def("reset_stats", reset_stats);
  module.def("stats", [] {
    const Stats s = stats();
    return std::vector{s.interpreted_traces, s.jit_traces,       s.launches,  s.kernels_built,
                       s.kernels_loaded,     s.uploads,          s.downloads, s.bytes_uploaded,
                       s.bytes_downloaded,   s.peak_device_bytes};
  });
  module.def("devices", [] {
    nb::list all;
    for (const DeviceInfo& device : wait_for([](detail::Site) { return devices(); })) all.append(fields_of(device));
    return all;
  });
  module.def("current_device", []() -> nb::object {
    const std::optional<DeviceInfo> device = wait_for([](detail::Site) { return current_device(); });
    return device ? nb::object(fields_of(*device)) : nb::none();
  });
}

}  // namespace steep::python
