#include "verify/mnist_files.h"

#include <array>

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/idx.h"
#include "formats/inflate.h"
#include "formats/zip.h"
#include "verify/tensor.h"

namespace stackmend::verify {
namespace {

// data/MNIST/raw is torchvision's, and a mirror may add a directory named after each file.
constexpr int k_deepest_directory = 4;
constexpr size_t k_most_directories = 2000;
constexpr uint64_t k_largest_file = uint64_t{1} << 28;

struct Part {
  std::string_view name;
  size_t count;
  uint32_t checksum;  // CRC-32 of the published file's values
  std::string Mnist::*values;

  bool is_images() const { return contains(name, "images"); }
};

constexpr std::array<Part, 4> k_parts = {
    {{"train-images-idx3-ubyte", 60000, 0xf3639b56, &Mnist::train_images},
     {"train-labels-idx1-ubyte", 60000, 0xba07e8ef, &Mnist::train_labels},
     {"t10k-images-idx3-ubyte", 10000, 0xe4ca5f57, &Mnist::test_images},
     {"t10k-labels-idx1-ubyte", 10000, 0xee8604d9, &Mnist::test_labels}}};

struct Candidate {
  std::string name;
  std::function<std::string()> read;
};

bool is_named_as(const Part& part, std::string_view path) {
  const std::string name = replace_all(replace_all(lower(file_name(path)), ".", "-"), "_", "-");
  return name == part.name || name == compose("{}-gz", part.name);
}

class CandidateSearch {
 public:
  CandidateSearch(const FileView& files, const std::string& path) : m_files(files) {
    if (files.is_file(path)) {
      add_zip(path);
      return;
    }
    std::vector<std::pair<std::string, int>> directories = {{path, 0}};
    for (size_t i = 0; i < directories.size() && i < k_most_directories; ++i) {
      const auto [directory, depth] = directories[i];
      for (const DirectoryEntry& entry : files.list(directory).value_or(Listing())) {
        const std::string inner = join_path(directory, entry.name);
        if (entry.kind == FileKind::file) add_file(inner);
        if (entry.kind == FileKind::directory && depth < k_deepest_directory && !entry.name.starts_with('.'))
          directories.emplace_back(inner, depth + 1);
      }
    }
  }

  // The nearest first.
  std::vector<Candidate> candidates;
  std::string trouble;  // with the first zip that could not be read

 private:
  void add_file(const std::string& path) {
    if (lower(path).ends_with(".zip")) return add_zip(path);
    candidates.push_back({path, [&files = m_files, path] {
                            std::optional<std::string> bytes = files.read(path);
                            if (!bytes) throw InputError(path + " cannot be read");
                            return std::move(*bytes);
                          }});
  }

  void add_zip(const std::string& path) {
    try {
      const std::optional<MappedFile> file = m_files.map(path);
      if (!file) throw InputError(path + " is empty or cannot be read");
      if (contains(lower(file->bytes.substr(0, 1024)), "<html") && !is_zip(file->bytes))
        parse_idx(file->bytes, path);
      const auto zip = std::make_shared<ZipArchive>(std::make_shared<MappedSource>(*file), path);
      for (const ZipMember& member : zip->members())
        candidates.push_back(
            {join_path(path, "./" + member.name), [zip, &member] { return zip->read(member); }});
    } catch (const InputError& error) {
      if (trouble.empty()) trouble = error.what();
    }
  }

  const FileView& m_files;
};

std::string values_of(const Part& part, const Candidate& candidate) {
  const std::string name = normal_path(candidate.name);
  std::string bytes = candidate.read();
  // A server that compresses what it sends leaves two layers.
  for (int layer = 0; layer < 2 && is_gzip(bytes); ++layer) {
    std::optional<std::string> unpacked = gunzip(bytes, k_largest_file);
    if (!unpacked)
      throw InputError(name + " is truncated or damaged: its gzip stream cannot be read to the end");
    bytes = std::move(*unpacked);
  }
  const IdxFile file = parse_idx(bytes, name);
  const std::vector<size_t> shape =
      part.is_images() ? std::vector<size_t>{part.count, 28, 28} : std::vector{part.count};
  if (file.shape != shape) {
    throw InputError(compose("{} holds {} values, and MNIST's {} has {}", name, shape_text(file.shape),
                             part.name, shape_text(shape)));
  }
  if (crc32_of(file.values) != part.checksum) {
    throw InputError(name +
                     " differs from the published MNIST file, which the reference figures are for: it is "
                     "damaged, or of another set such as Fashion-MNIST");
  }
  return std::string(file.values);
}

// torchvision keeps each file twice, and FashionMNIST/ beside MNIST/, so any one that is right will do.
std::string read_part(const Part& part, const CandidateSearch& search, const std::string& path) {
  std::string trouble;
  for (const Candidate& candidate : search.candidates) {
    try {
      if (is_named_as(part, candidate.name)) return values_of(part, candidate);
    } catch (const InputError& error) {
      if (trouble.empty()) trouble = error.what();
    }
  }
  if (!trouble.empty()) throw InputError(trouble);
  throw InputError(compose("{} has no {} or {}, plain, gzipped or in a zip{}", path, part.name,
                           replace_all(part.name, "-idx", ".idx"),
                           search.trouble.empty() ? "" : "; " + search.trouble));
}

}  // namespace

Mnist read_mnist(const FileView& files, const std::string& path) {
  if (files.status(path).kind == FileKind::absent)
    throw InputError(compose("--mnist {}: that does not exist", path));
  const bool is_a_part =
      files.is_file(path) &&
      std::any_of(k_parts.begin(), k_parts.end(), [&](const Part& part) { return is_named_as(part, path); });
  const std::string place(is_a_part ? parent_path(path) : std::string_view(path));
  const CandidateSearch search(files, place);
  Mnist data;
  for (const Part& part : k_parts) data.*part.values = read_part(part, search, place);
  return data;
}

}  // namespace stackmend::verify
