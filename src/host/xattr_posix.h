#pragma once

// <sys/xattr.h>, which zig's headers for macOS lack although libSystem has the calls.
#if __has_include(<sys/xattr.h>)
#include <sys/xattr.h>
#else
#include <sys/types.h>

#include <cstdint>

inline constexpr int XATTR_NOFOLLOW = 1;

extern "C" {
ssize_t getxattr(const char* path, const char* name, void* value, size_t size, uint32_t position,
                 int options);
int setxattr(const char* path, const char* name, const void* value, size_t size, uint32_t position,
             int options);
int removexattr(const char* path, const char* name, int options);
ssize_t listxattr(const char* path, char* names, size_t size, int options);
}
#endif
