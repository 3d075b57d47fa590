// For each path on standard input, the line at which the Python of the argument, such as 311, refuses the
// file; 0 if it takes it.
#include <iostream>

#include "formats/python/dialect.h"
#include "host/disk_view.h"

int main(int count, char** words) {
  using namespace stackmend;
  const auto series = static_cast<python::Series>(parse_number(count > 1 ? words[1] : "").value_or(0));
  const DiskView disk;
  for (std::string path; std::getline(std::cin, path);) {
    const std::string source = disk.read_text(path).value_or("");
    const std::optional<python::SyntaxFault> fault = python::dialect_of(source).fault_under(series);
    std::cout << (fault ? fault->line : 0) << "\n";
  }
}
