// The program around stolt.hpp.
#include "stolt.hpp"

#include "migration_program.hpp"

int main(int argc, char** argv) {
  const auto depth = [](const steep::Arrayf32& image) {
    const std::size_t samples = image.shape().width, brightest = static_cast<std::size_t>(argmax(image).read_scalar());
    return demo::kSurveySize * static_cast<float>(brightest % samples) / static_cast<float>(samples);
  };
  return demo::run_migration({"stolt", "Migrates the seismic echo of a point scatterer by FFTs, and draws the result.",
                              demo::stolt::migrate, "6, the depth of the brightest point, to within a sample", depth},
                             argc, argv);
}
