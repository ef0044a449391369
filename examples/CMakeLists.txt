add_executable(reddest reddest.c)
target_link_libraries(reddest PRIVATE swath::swath)
set_target_properties(reddest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/examples)
