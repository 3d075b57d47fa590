# Finds the libraries of a native build, and names what to install if some are lacking.
set(STACKMEND_LIBRARIES "" CACHE PATH "One more prefix in which to look for the libraries")
list(PREPEND CMAKE_PREFIX_PATH ${STACKMEND_LIBRARIES})

# Takes the name of a cache variable that says where a library is, then its packages.
macro(note_if_lacking found debian fedora homebrew conda)
  if(NOT ${found} AND NOT "${debian}" IN_LIST lacking_debian)
    list(APPEND lacking_debian ${debian})
    list(APPEND lacking_fedora ${fedora})
    list(APPEND lacking_homebrew ${homebrew})
    list(APPEND lacking_conda ${conda})
  endif()
endmacro()

macro(need_header name header)
  find_path(${name}_INCLUDE "${header}")
  note_if_lacking(${name}_INCLUDE ${ARGN})
  if(${name}_INCLUDE)
    include_directories(SYSTEM "${${name}_INCLUDE}")
  endif()
endmacro()

macro(need_library name header)
  need_header(${name} "${header}" ${ARGN})
  find_library(${name}_LIBRARY NAMES lib${name}.a ${name} NAMES_PER_DIR)
  note_if_lacking(${name}_LIBRARY ${ARGN})
  add_library(${name} INTERFACE IMPORTED)
  target_link_libraries(${name} INTERFACE "${${name}_LIBRARY}")
endmacro()

need_header(cli11 CLI/CLI.hpp libcli11-dev cli11-devel cli11 cli11)
need_header(fmt fmt/format.h libfmt-dev fmt-devel fmt fmt)
need_header(json nlohmann/json.hpp nlohmann-json3-dev json-devel nlohmann-json nlohmann_json)
need_header(toml toml++/toml.h libtomlplusplus-dev tomlplusplus-devel tomlplusplus tomlplusplus)
need_header(tsl tsl/robin_map.h robin-map-dev robin-map-devel robin-map tsl_robin_map)
need_library(mbedcrypto mbedtls/md.h libmbedtls-dev mbedtls-devel mbedtls mbedtls)
need_library(re2 re2/re2.h libre2-dev re2-devel re2 re2)
need_library(z zlib.h zlib1g-dev zlib-devel zlib zlib)
need_library(zstd zstd.h libzstd-dev libzstd-devel zstd zstd)

# From mid-2023 on, RE2 is built on Abseil.
if(re2_INCLUDE)
  file(STRINGS "${re2_INCLUDE}/re2/re2.h" re2_needs_abseil REGEX "^#include \"absl/" LIMIT_COUNT 1)
endif()
if(re2_needs_abseil)
  find_package(absl CONFIG QUIET)
  note_if_lacking(absl_FOUND libabsl-dev abseil-cpp-devel abseil libabseil)
  foreach(part IN ITEMS absl_check absl_log flags flat_hash_map str_format strings synchronization)
    if(TARGET absl::${part})
      target_link_libraries(re2 INTERFACE absl::${part})
    endif()
  endforeach()
endif()

# packaging/native_build.py reads this file, and tries to fetch them.
file(REMOVE "${PROJECT_BINARY_DIR}/lacking-debian-packages.txt")
if(lacking_debian)
  foreach(list IN ITEMS lacking_debian lacking_fedora lacking_homebrew lacking_conda)
    list(JOIN ${list} " " ${list})
  endforeach()
  file(WRITE "${PROJECT_BINARY_DIR}/lacking-debian-packages.txt" "${lacking_debian}")
  message(FATAL_ERROR "stackmend needs libraries that are not installed. One of these commands adds them:\n"
                      "  apt install ${lacking_debian}\n"
                      "  dnf install ${lacking_fedora}\n"
                      "  brew install ${lacking_homebrew}\n"
                      "  conda install -c conda-forge ${lacking_conda}\n"
                      "If they are in a prefix of their own, as conda's are, name it in CMAKE_PREFIX_PATH.")
endif()

# stackmend must start on the broken machine that it is asked about. macOS has no static programs.
function(link_statically target)
  if(APPLE)
    return()
  endif()
  set(CMAKE_REQUIRED_LINK_OPTIONS -static)
  check_cxx_source_compiles("int main() { delete new int; }" HAS_STATIC_RUNTIME)
  set(shared_libraries "${mbedcrypto_LIBRARY}" "${re2_LIBRARY}" "${z_LIBRARY}" "${zstd_LIBRARY}")
  list(FILTER shared_libraries EXCLUDE REGEX "\\.a$")
  if(NOT HAS_STATIC_RUNTIME OR re2_needs_abseil OR shared_libraries)
    message(WARNING "This build is not static, so a broken LD_LIBRARY_PATH can stop it. A static one needs the .a files "
                    "of the C and C++ libraries, of zlib, of zstd, of Mbed TLS, and of an RE2 without Abseil; "
                    "scripts/release needs none.")
    return()
  endif()
  target_link_options(${target} PRIVATE -static)
endfunction()
