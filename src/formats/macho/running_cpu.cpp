#include "formats/macho/running_cpu.h"

namespace stackmend {

std::string running_cpu(const MachOFile& file, const std::string& mac_cpu) {
  if (mac_cpu.empty()) {
    for (const char* cpu : {"aarch64", "x86_64", "i686"}) {
      if (file.image_for(cpu) != nullptr) return cpu;
    }
    return "";
  }
  const char* older_cpu = mac_cpu == "aarch64" ? "x86_64" : "i686";
  const MachOImage* older = file.image_for(mac_cpu) == nullptr ? file.image_for(older_cpu) : nullptr;
  return older != nullptr && older->type == MachOImage::Type::executable ? older_cpu : mac_cpu;
}

}  // namespace stackmend
