# A sanitizer's shadow memory and quarantine would count as the interpreter's arrays.
if(STEEP_SANITIZE)
  target_compile_definitions(growth_test PRIVATE STEEP_IS_SANITIZED)
endif()
