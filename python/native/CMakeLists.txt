find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

# The stable ABI of CPython 3.11, so one binary serves that and every later version.
# Free-threaded builds lack it, and need a binary each.
set(abi abi3)
if(Python_SOABI MATCHES "^cpython-[0-9]+t")
  set(abi ${Python_SOABI})
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(swath_python MODULE ${sources})
target_link_libraries(swath_python PRIVATE swath_objects)
target_include_directories(swath_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS}
                                                       ${Python_NumPy_INCLUDE_DIRS})
target_link_options(swath_python PRIVATE LINKER:-Bsymbolic)
set_target_properties(swath_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .${abi}.so
                                              C_VISIBILITY_PRESET hidden)

if(SKBUILD)
  install(TARGETS swath_python DESTINATION swath)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/include" DESTINATION swath)
else()
  set_target_properties(swath_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                "${PROJECT_SOURCE_DIR}/python/swath")
endif()
