#include "host/native_windows.h"
#include "host/this_system.h"
// After windows.h, which it needs.
#include <setupapi.h>

namespace stackmend {
namespace {

HKEY hive_of(const std::string& key) {
  return key.starts_with("HKCU") ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE;
}

// Of a list, the first.
std::string device_text(HDEVINFO devices, SP_DEVINFO_DATA& device, DWORD property) {
  std::array<wchar_t, 2048> text{};
  ::SetupDiGetDeviceRegistryPropertyW(devices, &device, property, nullptr,
                                      reinterpret_cast<BYTE*>(text.data()), sizeof text - sizeof(wchar_t),
                                      nullptr);
  return narrow(text.data());
}

}  // namespace

// An emulated process is told another one by every call but the newest.
std::string host_architecture() {
  const std::string name = registry_text(
      R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment)", "PROCESSOR_ARCHITECTURE");
  return name.empty() ? "x86_64" : normal_architecture(name);
}

std::vector<DisplayAdapter> display_adapters() {
  constexpr GUID k_display_class = {
      0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
  const HDEVINFO devices = ::SetupDiGetClassDevsW(&k_display_class, L"PCI", nullptr, DIGCF_PRESENT);
  if (devices == INVALID_HANDLE_VALUE) return {};
  std::vector<DisplayAdapter> adapters;
  SP_DEVINFO_DATA device{.cbSize = sizeof(SP_DEVINFO_DATA)};
  for (DWORD i = 0; ::SetupDiEnumDeviceInfo(devices, i, &device) != 0; ++i) {
    // "PCI\VEN_10DE&DEV_2684&SUBSYS_..."
    const std::string id = lower(device_text(devices, device, SPDRP_HARDWAREID));
    const std::string driver = device_text(devices, device, SPDRP_DRIVER);
    adapters.push_back(
        {device_text(devices, device, SPDRP_DEVICEDESC), std::string(after(id, "ven_").substr(0, 4)),
         std::string(after(id, "dev_").substr(0, 4)),
         registry_text(R"(HKLM\SYSTEM\CurrentControlSet\Control\Class\)" + driver, "DriverVersion")});
  }
  ::SetupDiDestroyDeviceInfoList(devices);
  return adapters;
}

std::string host_name() {
  std::array<wchar_t, 256> name{};
  DWORD size = name.size();
  return ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size) != 0 ? narrow(name.data()) : "";
}

Strings registry_subkeys(const std::string& key) {
  HKEY opened = nullptr;
  if (::RegOpenKeyExW(hive_of(key), widen(after(key, "\\")).c_str(), 0, KEY_READ, &opened) != ERROR_SUCCESS)
    return {};
  Strings names;
  std::array<wchar_t, 256> name{};
  while (::RegEnumKeyW(opened, static_cast<DWORD>(names.size()), name.data(), name.size()) == ERROR_SUCCESS)
    names.push_back(narrow(name.data()));
  ::RegCloseKey(opened);
  return names;
}

std::string registry_text(const std::string& key, const std::string& value) {
  std::array<wchar_t, 4096> text{};
  DWORD size = sizeof text;
  const LSTATUS status = ::RegGetValueW(hive_of(key), widen(after(key, "\\")).c_str(), widen(value).c_str(),
                                        RRF_RT_REG_SZ, nullptr, text.data(), &size);
  return status == ERROR_SUCCESS ? narrow(text.data()) : "";
}

}  // namespace stackmend
