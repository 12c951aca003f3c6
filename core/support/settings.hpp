// The options in force: the process's, and this thread's scoped overrides.
#pragma once

#include <steep/runtime.hpp>

namespace steep::detail {

void set_options(const Options&);
/// Reads the environment, unless options have been set. The first use of a setting does this.
void ensure_options();
Options current_options();
Engine current_engine();
/// Whether the engine is Engine::Auto, with Options::stand_in.
bool allows_stand_in();
Math current_math();

}  // namespace steep::detail
