// Transfers go through the device's second queue. Each buffer is idle on the first while they touch it.
#include "lib/tiles/stream.hpp"

#include "interp/interpreter.hpp"

namespace steep::detail::tiles {
namespace {

struct Loaded {
  Tile tile;
  std::vector<jit::BufferPtr> buffers;  // its inputs, and once it is queued, its outputs
};

Loaded with_buffers(jit::Device& device, Tile tile) {
  Loaded loaded{std::move(tile), {}};
  for (const Region& region : loaded.tile.part.regions) loaded.buffers.push_back(device.allocate(region.bytes()));
  return loaded;
}

void fill(jit::Device& device, const Loaded& loaded, std::span<const HostMemory> arrays) {
  for (std::size_t k = 0; k < loaded.buffers.size(); ++k) {
    const Region& region = loaded.tile.part.regions[k];
    device.upload_beside(*loaded.buffers[k], packed(region, arrays[region.array]).get());
  }
}

void drain(jit::Device& device, const Loaded& done, std::span<const HostMemory> results) {
  for (std::size_t k = 0; k < done.buffers.size(); ++k) {
    const Region& target = done.tile.targets[k];
    const HostMemory scratch = target.is_contiguous() ? nullptr : allocate_host(target.bytes());
    device.download_beside(*done.buffers[k], scratch ? scratch.get() : target.start(results[k].get()));
    if (scratch) target.unpack(scratch.get(), results[k].get());
  }
}

}  // namespace

HostMemory packed(const Region& region, const HostMemory& memory) {
  if (region.is_contiguous()) return {memory, region.start(memory.get())};
  HostMemory copy = allocate_host(region.bytes());
  region.pack(memory.get(), copy.get());
  return copy;
}

std::vector<HostMemory> interpret(const Part& part, std::span<const HostMemory> arrays) {
  std::vector<HostMemory> inputs;
  inputs.reserve(part.regions.size());
  for (const Region& region : part.regions) inputs.push_back(packed(region, arrays[region.array]));
  return interp::run(part.builder.trace, inputs);
}

std::vector<HostMemory> stream(jit::Engine& engine, const Tiling& tiling, std::span<const HostMemory> arrays,
                               std::size_t results) {
  jit::Device& device = engine.device();
  Loaded next = with_buffers(device, tiling.tile(0)), previous;
  std::vector<HostMemory> outputs;
  outputs.reserve(next.tile.targets.size());
  for (const Region& target : next.tile.targets)
    outputs.push_back(allocate_host(tiling.segments() * results * size_of(target.type)));
  device.finish();
  fill(device, next, arrays);
  for (std::size_t number = 1; number <= tiling.count(); ++number) {
    Loaded current =
        std::exchange(next, number < tiling.count() ? with_buffers(device, tiling.tile(number)) : Loaded{});
    device.finish();
    current.buffers = engine.run(std::move(current.tile.part.builder.trace), std::move(current.buffers), {}).buffers;
    device.flush();
    drain(device, previous, outputs);
    fill(device, next, arrays);
    previous = std::move(current);
  }
  device.finish();
  drain(device, previous, outputs);
  return outputs;
}

}  // namespace steep::detail::tiles
