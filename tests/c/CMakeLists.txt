enable_language(CXX)

add_executable(test_api
    harness.c main.c test_folds.c test_generate.c test_captures.c test_contexts.c test_errors.c test_overlap.c test_records.c
    test_ahead.c test_bindings.c test_buckets.c test_ltoir.c test_order_statistics.c test_rows.c test_rules.c test_scratch.c test_sequences.c test_sort.c)
target_compile_definitions(test_api PRIVATE
    _GNU_SOURCE
    EMULATOR_PATH="$<TARGET_FILE:swath_emulator>"
    CACHE_PATH="${CMAKE_CURRENT_BINARY_DIR}/kernel-cache")
target_link_libraries(test_api PRIVATE swath::swath ${CMAKE_DL_LIBS})
add_dependencies(test_api swath_emulator)
add_test(NAME api_cpu COMMAND test_api cpu)
add_test(NAME api_emulator COMMAND test_api emulator)

add_executable(test_header test_header.cpp)
set_target_properties(test_header PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_compile_options(test_header PRIVATE -Wpedantic -Werror)
target_link_libraries(test_header PRIVATE swath::swath_static)
add_test(NAME header_as_cpp COMMAND test_header)
set_tests_properties(header_as_cpp PROPERTIES
    ENVIRONMENT "SWATH_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel-cache")

if(SWATH_PYTHON)
  set(client "$<TARGET_OBJECTS:swath_python_objects>")
endif()
add_test(NAME exports COMMAND "${CMAKE_COMMAND}"
    "-DNM=${CMAKE_NM}"
    "-DHEADER=${PROJECT_SOURCE_DIR}/include/swath/swath.h"
    "-DSHARED_LIBRARY=$<TARGET_FILE:swath>"
    "-DSTATIC_LIBRARY=$<TARGET_FILE:swath_static>"
    "-DCLIENT_OBJECTS=${client}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake")

add_executable(test_threads harness.c test_threads.c)
target_link_libraries(test_threads PRIVATE swath::swath Threads::Threads)

add_executable(test_no_memory harness.c test_no_memory.c)
target_link_libraries(test_no_memory PRIVATE swath::swath_static)
foreach(function malloc calloc realloc posix_memalign strdup)
  target_link_options(test_no_memory PRIVATE LINKER:--wrap=${function})
endforeach()

foreach(name self_check axis_order)
  add_executable(test_${name} harness.c test_${name}.c)
  target_link_libraries(test_${name} PRIVATE swath_objects)
endforeach()

foreach(name threads no_memory self_check axis_order)
  target_compile_definitions(test_${name} PRIVATE _GNU_SOURCE)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "SWATH_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/${name}-cache")
endforeach()
