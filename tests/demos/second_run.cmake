# Runs a DEMO twice with its FLAGS, on an empty cache in FOLDER. The second run must build nothing.
include(${CMAKE_CURRENT_LIST_DIR}/../support/expect.cmake)

file(REMOVE_RECURSE ${FOLDER})
set(ENV{STEEP_CACHE_DIR} ${FOLDER})
set(ENV{STEEP_ENGINE} jit)
set(ENV{STEEP_LOG} kernel)
separate_arguments(FLAGS)

run(0 ${DEMO} ${FLAGS})
expect(errors "steep kernel: building")
expect(output "answer: ${ANSWER}")
string(REGEX MATCH "answer: [^\n]*\n" first_answer "${output}")

run(0 ${DEMO} ${FLAGS})
expect(errors "steep kernel: loaded from the disk cache")
expect_no(errors "steep kernel: building")
expect(output "${first_answer}")
file(REMOVE_RECURSE ${FOLDER})
