# The shared library exports the header's functions and nothing else. An archive cannot hide its
# inner names from the linker, so there they must all have the prefix. The Python extension is
# linked with those inner names too, and must use none of them.
cmake_minimum_required(VERSION 3.22)

function(symbols result)
  execute_process(COMMAND "${NM}" --extern-only --portability ${ARGN}
                  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" names "${listing}")
  list(FILTER names INCLUDE REGEX "^[^ ]+ [A-Za-z] ")
  list(TRANSFORM names REPLACE " .*" "")
  # AddressSanitizer adds a marker beside each global variable.
  list(FILTER names EXCLUDE REGEX "^__odr_asan")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

function(require_subset part whole complaint)
  list(REMOVE_ITEM part ${whole})
  if(part)
    message(SEND_ERROR "${complaint}: ${part}")
  endif()
endfunction()

file(READ "${HEADER}" header)
string(REGEX MATCHALL "\nSW_API [^(]+" declared "${header}")
list(TRANSFORM declared REPLACE ".*[ *\n]" "")
symbols(exported --defined-only --dynamic "${SHARED_LIBRARY}")
symbols(archived --defined-only "${STATIC_LIBRARY}")
set(prefixed ${exported} ${archived})
list(FILTER prefixed INCLUDE REGEX "^sw_")

require_subset("sw_reduce" "${declared}" "Not found in the header")
require_subset("${declared}" "${exported}" "Missing from the shared library")
require_subset("${declared}" "${archived}" "Missing from the static library")
require_subset("${exported}" "${declared}" "Exported but not in the header")
require_subset("${exported};${archived}" "${prefixed}" "Lacking the prefix sw_")

if(CLIENT_OBJECTS)
  symbols(used --undefined-only ${CLIENT_OBJECTS})
  list(FILTER used INCLUDE REGEX "^sw_")
  require_subset("sw_reduce" "${used}" "Not found in the extension")
  require_subset("${used}" "${declared}" "Used by the extension but not in the header")
endif()
