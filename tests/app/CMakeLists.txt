opweave_add_test(opweave_program_tests SOURCES interrupted_test.cpp machine_test.cpp program.cpp program_test.cpp)
target_compile_definitions(opweave_program_tests PRIVATE OPWEAVE_PROGRAM_DIR="$<TARGET_FILE_DIR:opweave>")
add_dependencies(opweave_program_tests opweave)
