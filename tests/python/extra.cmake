# The Python package, as it lies in the build folder. The comparisons with the standard take as long as all the rest.
if(TARGET steep_python)
  set(pytest ${Python_EXECUTABLE} -B -m pytest -q ${CMAKE_CURRENT_LIST_DIR})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python STEEP_DEMOS=${PROJECT_BINARY_DIR}/demos)
  add_test(NAME Python.Standard COMMAND ${pytest} -k test_standard_)
  add_test(NAME Python.Package COMMAND ${pytest} -k "not test_standard_")
  set_tests_properties(Python.Standard Python.Package PROPERTIES TIMEOUT 1800 COST 10 ENVIRONMENT "${environment}")
endif()
