# The compiler options of Steep's own targets. None of them reaches a project that uses Steep.

function(steep_set_options target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  # Contraction or fast maths on the host would break the promise of the same bits.
  target_compile_options(${target} PRIVATE
    -fno-fast-math -ffp-contract=off -fno-math-errno
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
    $<$<BOOL:${STEEP_WERROR}>:-Werror>)
  # In a unity build, a target's sources are one unit.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(type ${target} TYPE)
  if(TARGET steep_sanitized AND type STREQUAL "EXECUTABLE")
    target_link_libraries(${target} PRIVATE steep_sanitized)
  endif()
endfunction()
