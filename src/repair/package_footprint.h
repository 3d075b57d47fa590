#pragma once

#include "model/environment.h"
#include "model/release.h"
#include "repair/footprint.h"

// What it takes to remove a package or to install one, by its own records.
namespace stackmend {

void add_installed_package(Footprint& footprint, const Package& package);
// Throws ArchiveError for a damaged wheel.
void add_wheel(Footprint& footprint, const std::string& wheel_path, const PythonEnvironment& environment);
// `unpacked` is the package in conda's cache; if it is empty, the record that conda writes has to tell.
void add_conda_package(Footprint& footprint, const ReleaseFile& file, const std::string& unpacked,
                       const PythonEnvironment& environment);
// conda's history and lock, and the indexes that the link scripts of its packages make anew.
void add_conda_bookkeeping(Footprint& footprint);

// A RECORD of a .dist-info, or a package's file in conda-meta.
bool is_package_record(std::string_view inner_path);
// The files that it lists, from the environment on as its own path is.
std::vector<RecordedFile> files_in_record(std::string_view inner_path, std::string_view text);

}  // namespace stackmend
