#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>
#include <tuple>

#include "host/scratch_directory.h"
#include "host/spawn_posix.h"
#include "host/standard_input.h"

namespace stackmend {

// One page, which is the least that a pipe can be made to hold.
constexpr size_t k_input_portion = 4096;
constexpr off_t k_most_input_kept = off_t{1} << 30;
// A shell's `3<file` goes no higher, and bash numbers its own from 63 down.
constexpr int k_most_inherited_inputs = 64;

using InputPortion = std::array<char, k_input_portion>;

// What has been taken from a pipe, in a file without a name.
class InputRecord {
 public:
  InputRecord() {
    const ScratchDirectory directory;
    if (directory.path().empty()) return;
    m_file = Descriptor(::open((directory.path() + "/input").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  }

  bool is_whole() const { return m_is_whole; }
  std::string_view portion_at(off_t position, InputPortion& buffer) const {
    const ssize_t count = ::pread(m_file.get(), buffer.data(), buffer.size(), position);
    return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
  }
  void add(std::string_view bytes) {
    m_size += std::ssize(bytes);
    m_is_whole = m_is_whole && m_size <= k_most_input_kept && write_whole(m_file.get(), bytes);
    if (!m_is_whole) m_file.close();
  }

 private:
  Descriptor m_file;
  off_t m_size = 0;
  bool m_is_whole = true;
};

// Puts a pipe of its own in the place of standard input, and fills it from the record and then from the real
// input. Each portion is only looked at, and taken from there once the child has read it.
class InputFeeder {
 public:
  InputFeeder(bool is_socket, InputRecord& record) : m_is_socket(is_socket), m_record(record) {
#ifdef __linux__
    // It is then writable only when it is empty.
    ::fcntl(m_pipe.writer.get(), F_SETPIPE_SZ, static_cast<int>(k_input_portion));
#endif
    m_thread = thread_without_signals([this] {
      if (replay()) feed();
      m_pipe.writer.close();
    });
    ::dup2(m_pipe.reader.get(), STDIN_FILENO);
  }
  InputFeeder(const InputFeeder&) = delete;
  ~InputFeeder() {
    write_whole(m_ending.writer.get(), "!");
    m_thread.join();
    ::dup2(m_input.get(), STDIN_FILENO);
  }

 private:
  // False when the run is over.
  bool wait_until(const Descriptor& descriptor, short event) const {
    std::array<pollfd, 2> events = {{{m_ending.reader.get(), POLLIN, 0}, {descriptor.get(), event, 0}}};
    while (::poll(events.data(), events.size(), -1) < 0 && errno == EINTR) {
    }
    return events[0].revents == 0;
  }

  // False when the run is over, which may leave some of it unread.
  bool hand_over(std::string_view bytes) const {
    return write_whole(m_pipe.writer.get(), bytes) && wait_until(m_pipe.writer, POLLOUT);
  }

  bool replay() const {
    InputPortion buffer;
    for (off_t position = 0;;) {
      const std::string_view bytes = m_record.portion_at(position, buffer);
      if (bytes.empty()) return true;
      if (!hand_over(bytes)) return false;
      position += std::ssize(bytes);
    }
  }

  void feed() {
    InputPortion buffer;
    for (bool goes_on = true; goes_on && wait_until(m_input, POLLIN);) {
      const ssize_t count = look_ahead(buffer);
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
      if (count <= 0) return;
      const std::string_view bytes(buffer.data(), static_cast<size_t>(count));
      goes_on = hand_over(bytes);
      int unread = 0;
      if (!goes_on) ::ioctl(m_pipe.reader.get(), FIONREAD, &unread);
      take(bytes, bytes.size() - std::min(bytes.size(), static_cast<size_t>(unread)));
    }
  }

#ifdef __linux__
  ssize_t look_ahead(InputPortion& buffer) const {
    if (m_is_socket) return ::recv(m_input.get(), buffer.data(), buffer.size(), MSG_PEEK | MSG_DONTWAIT);
    const ssize_t count = ::tee(m_input.get(), m_copy.writer.get(), buffer.size(), SPLICE_F_NONBLOCK);
    return count <= 0 ? count : ::read(m_copy.reader.get(), buffer.data(), buffer.size());
  }

  void take(std::string_view bytes, size_t count) {
    m_record.add(bytes.substr(0, count));
    InputPortion taken;
    // Another reader of the pipe may have been faster.
    pollfd waiting{m_input.get(), POLLIN, 0};
    if (count > 0 && ::poll(&waiting, 1, 0) > 0) std::ignore = ::read(m_input.get(), taken.data(), count);
  }
#else
  // No call looks into a pipe here, so what is offered to the child is taken.
  ssize_t look_ahead(InputPortion& buffer) const {
    return ::read(m_input.get(), buffer.data(), buffer.size());
  }
  void take(std::string_view bytes, size_t /*count*/) { m_record.add(bytes); }
#endif

  [[maybe_unused]] const bool m_is_socket;
  InputRecord& m_record;
  const Descriptor m_input{::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)};
  Channel m_pipe = open_pipe();
  const Channel m_copy = open_pipe();
  const Channel m_ending = open_pipe();
  std::thread m_thread;
};

class RepeatedInput::Source {
 public:
  std::map<int, off_t> positions;  // of the inherited files that are open for reading
  std::optional<InputRecord> record;
  bool is_socket = false;
};

RepeatedInput::RepeatedInput() : m_source(std::make_unique<Source>()) {
  for (int descriptor = 0; descriptor < k_most_inherited_inputs; ++descriptor) {
    const bool is_input =
        descriptor == STDIN_FILENO ||
        (::fcntl(descriptor, F_GETFD) == 0 && (::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY);
    const off_t position = is_input ? ::lseek(descriptor, 0, SEEK_CUR) : -1;
    if (position >= 0) m_source->positions[descriptor] = position;
  }
  struct stat status {};
  ::fstat(STDIN_FILENO, &status);
  m_source->is_socket = S_ISSOCK(status.st_mode);
  if (S_ISFIFO(status.st_mode) || m_source->is_socket) m_source->record.emplace();
}

RepeatedInput::~RepeatedInput() = default;

bool RepeatedInput::can_repeat() const { return !m_source->record || m_source->record->is_whole(); }

std::shared_ptr<void> RepeatedInput::start_over() {
  for (const auto& [descriptor, position] : m_source->positions) ::lseek(descriptor, position, SEEK_SET);
  if (!m_source->record) return nullptr;
  return std::make_shared<InputFeeder>(m_source->is_socket, *m_source->record);
}

}  // namespace stackmend
