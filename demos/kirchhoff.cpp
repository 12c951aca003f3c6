// The program around kirchhoff.hpp.
#include "kirchhoff.hpp"

#include "migration_program.hpp"

int main(int argc, char** argv) {
  const auto brightness = [](const steep::Arrayf32& image) {
    return (max(image) / image.shape().height).read_scalar();
  };
  return demo::run_migration({"kirchhoff", "Migrates the seismic echo of a point scatterer, and draws the result.",
                              demo::migrate, "nearly 1, the brightest point over the number of traces", brightness},
                             argc, argv);
}
