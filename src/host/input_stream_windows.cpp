#include "base/error.h"
#include "base/format.h"
#include "host/input_stream.h"
#include "host/native_windows.h"
#include "host/stop_request.h"

namespace stackmend {

std::optional<uint64_t> input_size(const std::string& path) {
  const Handle file = path == "-" ? Handle() : open_path(path, FILE_READ_ATTRIBUTES);
  const HANDLE input = path == "-" ? ::GetStdHandle(STD_INPUT_HANDLE) : file.get();
  LARGE_INTEGER size{};
  if (::GetFileType(input) != FILE_TYPE_DISK || ::GetFileSizeEx(input, &size) == 0) return std::nullopt;
  return static_cast<uint64_t>(size.QuadPart);
}

bool input_is_terminal() { return is_console(::GetStdHandle(STD_INPUT_HANDLE)); }

InputEnd read_input(const std::string& path, const std::function<bool(std::string_view)>& take) {
  constexpr size_t k_piece_size = 128 * 1024;
  const auto failure = [&] {
    return InputError(compose("cannot read {}: {}", path, error_text(::GetLastError())));
  };
  const Handle file = path == "-" ? Handle() : open_path(path, GENERIC_READ);
  if (path != "-" && !file) throw failure();
  const StopRequests requests;
  std::string piece;
  while (true) {
    if (file) {
      piece.resize(k_piece_size);
      const std::optional<size_t> count = read_handle(file.get(), piece.data(), piece.size());
      if (!count) throw failure();
      piece.resize(*count);
    } else {
      piece = read_typed(k_piece_size);
    }
    if (StopRequests::has_come()) return InputEnd::interrupted;
    if (piece.empty()) return InputEnd::complete;
    if (!take(piece)) return InputEnd::refused;
  }
}

}  // namespace stackmend
