# Compiles every file under a directory, but for those of its history/, into a target, behind knowledge/embedded.h.
# The assembler reads them: as string literals, they take a quarter of a minute.
# The file is also its own generator, run with `cmake -P`.
if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*")
  list(FILTER names EXCLUDE REGEX "__pycache__|^history/")
  list(SORT names)
  set(count 0)
  foreach(name IN LISTS names)
    math(EXPR count "${count} + 1")
    set(symbol "stackmend_${FUNCTION}_${count}")
    file(SIZE "${FOLDER}/${name}" size)
    # The digest shows a compiler's cache that the file has changed.
    file(SHA1 "${FOLDER}/${name}" digest)
    string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" path "${FOLDER}/${name}")
    string(APPEND contents "extern const char ${symbol}[] asm(\"${symbol}\");\n"
           "asm(CONSTANTS R\"(\n.globl ${symbol}\n${symbol}:\n.incbin \"${path}\"\n.byte 0\n.text\n/* ${digest} */)\");\n")
    string(APPEND rows "    {\"${name}\", {${symbol}, ${size}}},\n")
  endforeach()
  file(WRITE "${OUTPUT}"
    "#include \"knowledge/embedded.h\"\n"
    "#if defined(__APPLE__)\n#define CONSTANTS \".const\"\n"
    "#elif defined(_WIN32)\n#define CONSTANTS \".section .rdata,\\\"dr\\\"\"\n"
    "#else\n#define CONSTANTS \".section .rodata\"\n#endif\n${contents}"
    "std::span<const stackmend::EmbeddedFile> stackmend::${FUNCTION}() {\n"
    "  static constexpr EmbeddedFile files[] = {\n${rows}  };\n  return files;\n}\n")
  return()
endif()

function(embed_folder target folder function)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*")
  list(FILTER files EXCLUDE REGEX "^history/")
  list(TRANSFORM files PREPEND "${folder}/")
  set(output "${PROJECT_BINARY_DIR}/${function}.cpp")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DOUTPUT=${output}" "-DFUNCTION=${function}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  target_sources(${target} PRIVATE "${output}")
endfunction()
