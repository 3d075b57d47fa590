#include "formats/cxx_symbol.h"
#include "formats/elf.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const stackmend::ElfFile elf({data, size});
  for (const stackmend::ElfImport& import : elf.imports()) elf.defines(import);
  elf.defines(stackmend::ElfImport::named("main"));
  elf.for_each_export([](std::string_view name) { stackmend::mangled_scope(name); });
  elf.bindings();
  elf.section(".rodata");
  return 0;
}
