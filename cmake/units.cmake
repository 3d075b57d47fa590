# Compiles the files of each folder as one unit, so file-local names must be unique within a folder.
# Most of a file's compile time goes on the standard library's templates, which a unit pays for once.
function(compile_folders_as_units target)
  if(NOT STACKMEND_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" DIRECTORY)
    get_filename_component(group "${folder}" NAME)
    # Kept apart, so that an edit to a neighbour does not compile these large libraries again.
    file(STRINGS "${source}" large_headers REGEX "^#include <(CLI|toml\\+\\+|nlohmann)/" LIMIT_COUNT 1)
    if(large_headers)
      string(APPEND group "_apart")
    endif()
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
