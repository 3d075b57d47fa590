#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "simulate/python/value.h"

// The parts of Python's standard library that decide guards and build the paths of libraries.
namespace stackmend::python {

// dlopen's flags on Linux.
constexpr long long k_rtld_lazy = 1;
constexpr long long k_rtld_now = 2;
constexpr long long k_rtld_global = 0x100;
// Not dlopen's: a load on Windows that heeds PATH.
constexpr long long k_searches_path = 1LL << 32;

struct Runtime {
  const Machine& machine;
  const Interpreter& interpreter;
};

// The value of `origin.member` if that is a constant such as `sys.platform`; else a reference to it.
Value imported_value(const Runtime& runtime, std::string_view origin, std::string_view member);

Value attribute_of(const Value& object, std::string_view name);

// Unknown for any function or method that is not modelled.
Value call_function(const Runtime& runtime, std::string_view dotted_name, std::span<const Value> arguments);
Value call_method(const Value& object, std::string_view name, std::span<const Value> arguments);

}  // namespace stackmend::python
