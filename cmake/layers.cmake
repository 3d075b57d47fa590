# One static library for each folder of src/, linked only to the layers that it may use.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(stackmend_${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND stackmend_)
  target_link_libraries(stackmend_${name} PUBLIC ${ARGN})
  if(NOT name STREQUAL "base")
    target_precompile_headers(stackmend_${name} REUSE_FROM stackmend_base)
  endif()
endfunction()

add_layer(base)
target_include_directories(stackmend_base PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(stackmend_base PUBLIC STACKMEND_VERSION="${PROJECT_VERSION}")
target_link_libraries(stackmend_base PUBLIC Threads::Threads)
target_precompile_headers(stackmend_base PRIVATE
  <algorithm> <functional> <map> <memory> <mutex> <optional> <set> <string> <unordered_map>
  <unordered_set> <variant> <vector>)

add_layer(model base)
add_layer(host base)
add_layer(formats base)
add_layer(knowledge model)
add_layer(probe host formats knowledge)
add_layer(logs knowledge)
target_link_libraries(stackmend_logs PRIVATE re2 z)
add_layer(simulate formats knowledge)
add_layer(diagnose simulate knowledge)
add_layer(solve diagnose)
add_layer(report model)
add_layer(cli probe logs solve report)

embed_folder(stackmend_knowledge "${PROJECT_SOURCE_DIR}/data")
