cmake_minimum_required(VERSION 3.22)
file(STRINGS include/swath/swath.h version REGEX "#define SW_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(
  swath
  VERSION ${version}
  DESCRIPTION "Parallel primitives over any record type with any operator"
  LANGUAGES C)

option(SWATH_PYTHON "Build the Python extension" OFF)
option(SWATH_TESTS "Build the C tests, the GPU emulator and the examples" OFF)
set(SWATH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)
if(SWATH_SANITIZE)
  set(sanitizers -fsanitize=${SWATH_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options(${sanitizers})
  add_link_options(${sanitizers})
endif()

find_package(Threads REQUIRED)

# Kernel source is embedded as text. A header whose name ends in host.h is for the host alone.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" include/swath/block/*
     src/device/* src/families/* src/engine/undo/*)
list(FILTER embedded EXCLUDE REGEX "(\\.c|host\\.h)$")
add_custom_command(
  OUTPUT embedded.c
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded}"
          -DOUTPUT=embedded.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${embedded} cmake/embed.cmake
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(swath_objects OBJECT ${sources} embedded.c)
set_target_properties(swath_objects PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(swath_objects PUBLIC include src)
target_compile_definitions(swath_objects PUBLIC _GNU_SOURCE SW_HOST)
target_compile_options(swath_objects PUBLIC -fno-plt)
target_link_libraries(swath_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

function(add_swath_library name kind)
  add_library(${name} ${kind} $<TARGET_OBJECTS:swath_objects>)
  add_library(swath::${name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME swath)
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
endfunction()

if(NOT SKBUILD)
  add_swath_library(swath SHARED)
  add_swath_library(swath_static STATIC)
  # The thread pool's workers run this library's code for as long as the process lives.
  target_link_options(swath PRIVATE LINKER:-z,nodelete)
  include(cmake/install.cmake)
endif()

if(SWATH_PYTHON)
  add_subdirectory(python/native)
endif()

if(SWATH_TESTS)
  enable_testing()
  add_subdirectory(tests/emulator)
  add_subdirectory(tests/c)
  add_subdirectory(tests/fuzz)
  add_subdirectory(examples)
endif()
