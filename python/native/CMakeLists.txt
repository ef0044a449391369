find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

# The stable ABI of CPython 3.11, so one binary serves that and every later version.
# Free-threaded builds lack it, and need a binary each.
set(abi abi3)
if(Python_SOABI MATCHES "^cpython-[0-9]+t")
  set(abi ${Python_SOABI})
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(header "${PROJECT_SOURCE_DIR}/include/swath/swath.h")
add_custom_command(
  OUTPUT tables.c
  COMMAND Python::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/read_header.py" "${header}" tables.c
  DEPENDS read_header.py "${header}"
  VERBATIM)

# The extension is a client of swath.h alone. It gets no include path into src/, and the test
# `exports` checks that its objects use no other symbol of the library.
add_library(swath_python_objects OBJECT ${sources} tables.c)
target_include_directories(swath_python_objects PRIVATE . "${PROJECT_SOURCE_DIR}/include")
target_include_directories(swath_python_objects SYSTEM PRIVATE ${Python_INCLUDE_DIRS}
                                                               ${Python_NumPy_INCLUDE_DIRS})
target_compile_options(swath_python_objects PRIVATE -fno-plt)
set_target_properties(swath_python_objects PROPERTIES C_VISIBILITY_PRESET hidden)

add_library(swath_python MODULE)
target_link_libraries(swath_python PRIVATE swath_python_objects swath_objects)
target_link_options(swath_python PRIVATE LINKER:-Bsymbolic)
set_target_properties(swath_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .${abi}.so)

if(SKBUILD)
  install(TARGETS swath_python DESTINATION swath)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/include" DESTINATION swath)
else()
  set_target_properties(swath_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                "${PROJECT_SOURCE_DIR}/python/swath")
endif()
