#pragma once

#include "ops/command.h"
#include "probe/gpu/gpu_machine.h"

// --gpu, --driver and --tables, for every command that judges a GPU.
namespace stackmend {

std::vector<Option> with_gpu_options(std::vector<Option> options);

Option tables_option();
// Adds these files and those of STACKMEND_TABLES to knowledge().
void load_tables(Strings paths);

// The machine's cards and driver, or those that the options describe.
GpuMachine read_gpu(const Machine& machine, const Knowledge& tables, const Arguments& arguments);

// A snapshot's cards and driver, but for what the options say.
GpuMachine with_given_gpu(GpuMachine saved, const Knowledge& tables, const Arguments& arguments);

// A file on this machine that the user named, decoded. Throws InputError.
std::string read_named_file(const std::string& path);

}  // namespace stackmend
