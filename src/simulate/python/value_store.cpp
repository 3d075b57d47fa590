#include "simulate/python/value_store.h"

#include <utility>

namespace stackmend::python {
namespace {

thread_local ValueStore* t_current_store = nullptr;

}  // namespace

ValueStore::ValueStore() : m_outer(std::exchange(t_current_store, this)) {}

ValueStore::~ValueStore() { t_current_store = m_outer; }

void* ValueStore::allocate(size_t bytes) {
  constexpr size_t k_most_bytes = size_t{64} << 20;
  ValueStore& store = *t_current_store;
  if (bytes > k_most_bytes - store.m_used) return nullptr;
  store.m_used += bytes;
  return store.m_memory.allocate(bytes == 0 ? 1 : bytes, 8);
}

}  // namespace stackmend::python
