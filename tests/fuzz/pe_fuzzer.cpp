#include "formats/pe.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const stackmend::PeFile pe({data, size});
  for (const stackmend::PeDependency& dependency : pe.dependencies) {
    for (const stackmend::PeSymbol& symbol : pe.symbols_of(dependency)) pe.find_export(symbol);
  }
  pe.for_each_export(
      [&](const stackmend::PeSymbol& symbol, const stackmend::PeExport&) { pe.find_export(symbol); });
  pe.architecture();
  pe.section(".rdata");
  pe.file_version();
  return 0;
}
