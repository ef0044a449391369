# Writes OUTPUT, a C file that holds the text of each of FILES, whose paths start at ROOT. A file's
# name there is what an #include calls it: its path within src/ or include/.
cmake_minimum_required(VERSION 3.22)
set(arrays "")
set(table "")
foreach(path IN LISTS FILES)
  string(REGEX REPLACE "^(src|include)/" "" name "${path}")
  string(MAKE_C_IDENTIFIER "${name}" symbol)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const char ${symbol}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${name}\", ${symbol}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"emit/embedded.h\"\n${arrays}"
                       "const sw_embedded_file sw_embedded_files[] = {\n${table}    {0, 0}};\n")
