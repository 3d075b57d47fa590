#pragma once

#include "base/file_view.h"

namespace stackmend::verify {

// A byte for each pixel, and for each label.
struct Mnist {
  std::string train_images;
  std::string train_labels;
  std::string test_images;
  std::string test_labels;
};

// From a directory, the directories and zips within it, or a zip. A name may be spelt train-images-idx3-ubyte
// or train-images.idx3-ubyte, and a file may be gzipped whatever its name. Throws InputError.
Mnist read_mnist(const FileView& files, const std::string& path);

}  // namespace stackmend::verify
