# The shared library exports the header's functions and nothing else. An archive cannot hide its
# inner names from the linker, so there they must all have the prefix.
cmake_minimum_required(VERSION 3.22)

function(defined_symbols result)
  execute_process(COMMAND "${NM}" --defined-only --extern-only --portability ${ARGN}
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
defined_symbols(exported --dynamic "${SHARED_LIBRARY}")
defined_symbols(archived "${STATIC_LIBRARY}")
set(prefixed ${exported} ${archived})
list(FILTER prefixed INCLUDE REGEX "^sw_")

require_subset("sw_reduce" "${declared}" "Not found in the header")
require_subset("${declared}" "${exported}" "Missing from the shared library")
require_subset("${declared}" "${archived}" "Missing from the static library")
require_subset("${exported}" "${declared}" "Exported but not in the header")
require_subset("${exported};${archived}" "${prefixed}" "Lacking the prefix sw_")
