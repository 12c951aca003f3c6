# Makes the target steep::<name> for a library that has no CMake package. The build and the installed package share this.
function(steep_import name path)
  if(NOT TARGET steep::${name})
    add_library(steep::${name} UNKNOWN IMPORTED)
    set_target_properties(steep::${name} PROPERTIES IMPORTED_LOCATION ${path})
  endif()
endfunction()
