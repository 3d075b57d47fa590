# Builds the libraries that a native build takes from the system, for a target that has none of them.
# scripts/release fills STACKMEND_SOURCES.
enable_language(C)
set(CMAKE_C_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)
include_directories(SYSTEM "${STACKMEND_SOURCES}/include" "${STACKMEND_SOURCES}/re2" "${STACKMEND_SOURCES}/zlib")

function(add_foreign_library name)
  add_library(${name} STATIC ${ARGN})
  target_compile_options(${name} PRIVATE -w)
endfunction()

file(GLOB re2_sources "${STACKMEND_SOURCES}/re2/re2/*.cc")
add_foreign_library(re2 ${re2_sources} "${STACKMEND_SOURCES}/re2/util/rune.cc"
                    "${STACKMEND_SOURCES}/re2/util/strutil.cc")
target_compile_definitions(re2 PRIVATE NDEBUG)

file(GLOB zlib_sources "${STACKMEND_SOURCES}/zlib/*.c")
list(FILTER zlib_sources EXCLUDE REGEX "/gz[a-z]*\\.c$")
add_foreign_library(z ${zlib_sources})
# Else zutil.h takes today's macOS for Mac OS 9, and defines it away.
target_compile_definitions(z PRIVATE fdopen=fdopen)

file(GLOB zstd_sources "${STACKMEND_SOURCES}/libzstd/lib/common/*.c" "${STACKMEND_SOURCES}/libzstd/lib/decompress/*.c")
add_foreign_library(zstd ${zstd_sources})
target_include_directories(zstd SYSTEM PUBLIC "${STACKMEND_SOURCES}/libzstd/lib")
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)

set(hash_parts base64.c constant_time.c md.c md5.c platform_util.c sha1.c sha256.c sha512.c)
list(TRANSFORM hash_parts PREPEND "${STACKMEND_SOURCES}/mbedtls/library/")
add_foreign_library(mbedcrypto ${hash_parts})
target_include_directories(mbedcrypto SYSTEM PUBLIC "${STACKMEND_SOURCES}/mbedtls/include")
target_compile_definitions(mbedcrypto PUBLIC MBEDTLS_CONFIG_FILE="${CMAKE_CURRENT_LIST_DIR}/mbedtls_config.h")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # musl's allocator has one lock for all threads.
  add_library(allocator OBJECT "${STACKMEND_SOURCES}/mimalloc/src/static.c")
  target_include_directories(allocator SYSTEM PRIVATE "${STACKMEND_SOURCES}/mimalloc/include")
  target_compile_definitions(allocator PRIVATE MI_MALLOC_OVERRIDE NDEBUG)
  target_compile_options(allocator PRIVATE -w)
endif()

if(STACKMEND_TESTS)
  set(google /usr/src/googletest)
  add_foreign_library(gmock_main ${google}/googletest/src/gtest-all.cc ${google}/googlemock/src/gmock-all.cc
                      ${google}/googlemock/src/gmock_main.cc)
  target_include_directories(gmock_main SYSTEM PUBLIC ${google}/googletest/include ${google}/googlemock/include
                             PRIVATE ${google}/googletest ${google}/googlemock)
  target_compile_options(gmock_main PRIVATE -O0)
  add_library(GTest::gmock_main ALIAS gmock_main)
endif()
