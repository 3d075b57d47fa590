#pragma once

#include <memory_resource>

namespace stackmend::python {

// Holds the text and the items of every Value that this thread makes while the store lives. Values can then
// be copied as plain bytes, and a file makes many thousands.
class ValueStore {
 public:
  ValueStore();
  ValueStore(const ValueStore&) = delete;
  ValueStore& operator=(const ValueStore&) = delete;
  ~ValueStore();

  // Null once a crafted file has had more than any real one needs.
  static void* allocate(size_t bytes);

 private:
  alignas(8) char m_first_bytes[16384];
  std::pmr::monotonic_buffer_resource m_memory{m_first_bytes, sizeof m_first_bytes};
  size_t m_used = 0;
  ValueStore* m_outer;
};

}  // namespace stackmend::python
