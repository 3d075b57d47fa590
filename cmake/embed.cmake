# Compiles every file under a directory, but for those of its history/, into a target, behind knowledge/embedded.h.
# The file is also its own generator, run with `cmake -P`.
if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*")
  list(FILTER names EXCLUDE REGEX "__pycache__|^history/")
  list(SORT names)
  set(rows "")
  foreach(name IN LISTS names)
    file(READ "${FOLDER}/${name}" hex HEX)
    file(SIZE "${FOLDER}/${name}" size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND rows "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
  endforeach()
  file(WRITE "${OUTPUT}"
    "#include \"knowledge/embedded.h\"\n"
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
