cmake_minimum_required(VERSION 3.20)
project(stackmend VERSION 0.1.0 LANGUAGES CXX)

option(STACKMEND_TESTS "Build the unit tests" OFF)
option(STACKMEND_UNITY "Compile each folder as one unit, which is several times faster" ON)
option(STACKMEND_WERROR "Treat compiler warnings as errors" OFF)
option(STACKMEND_FUZZ "Build with the sanitizers, and the fuzz targets too (needs clang)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Designated initialisers leave the other members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(STACKMEND_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports false overlaps and overruns in inlined std::string code.
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
endif()
if(STACKMEND_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
include(cmake/embed.cmake)
include(cmake/units.cmake)
include(cmake/layers.cmake)

add_executable(stackmend src/cli/main.cpp)
target_link_libraries(stackmend PRIVATE stackmend_cli)
if(NOT STACKMEND_FUZZ)
  # It must start on the broken machine that it is asked about.
  target_link_options(stackmend PRIVATE -static)
  # Optional: `check` makes millions of small allocations, and is a fifth faster with it.
  find_library(JEMALLOC libjemalloc.a)
  if(JEMALLOC)
    target_link_libraries(stackmend PRIVATE -Wl,--whole-archive "${JEMALLOC}" -Wl,--no-whole-archive)
  endif()
endif()

if(STACKMEND_TESTS)
  add_subdirectory(tests)
endif()
