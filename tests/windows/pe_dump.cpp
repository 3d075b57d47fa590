// Prints what the PE reader sees in a file, one fact a line, to be compared with LLVM's tools.
#include <iostream>

#include "formats/pe.h"
#include "host/disk_view.h"

int main(int count, char** arguments) {
  using namespace stackmend;
  const std::optional<MappedFile> mapped = count == 2 ? DiskView().map(arguments[1]) : std::nullopt;
  if (!mapped) return 2;
  const PeFile pe(mapped->bytes);
  std::cout << "machine\t" << pe.machine << "\ndll\t" << pe.is_dll << '\n';
  for (const PeDependency& dependency : pe.dependencies) {
    for (const PeSymbol& symbol : pe.symbols_of(dependency)) {
      std::cout << (dependency.is_delayed ? "delayed\t" : "import\t") << dependency.name << '\t'
                << symbol.label() << '\n';
    }
  }
  pe.for_each_export([&](const PeSymbol& symbol, const PeExport& found) {
    // Without its hint, so that the name is searched for.
    const bool is_found = pe.find_export(symbol.name.empty() ? symbol : PeSymbol{symbol.name}).exists;
    std::cout << (is_found ? "export\t" : "lost\t") << symbol.label() << '\n';
    if (!found.forwarder.empty()) std::cout << "forwarder\t" << found.forwarder << '\n';
  });
  return pe.defect == BinaryDefect::none ? 0 : 1;
}
