// The dynamic symbol table, its two kinds of hash table, and the relocations that use it.
//
// DT_GNU_HASH: bucket count, first hashed symbol, Bloom words, Bloom shift; the Bloom filter; the
// buckets; then one hash for each symbol, whose lowest bit ends a chain.
// DT_HASH: bucket count, symbol count; the buckets; the next symbol for each symbol.
#include <array>

#include "formats/elf.h"

namespace stackmend {
namespace {

enum : uint8_t { STB_LOCAL = 0, STB_WEAK = 2 };
constexpr uint16_t k_hidden_version = 0x8000;

uint32_t sysv_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4) + static_cast<unsigned char>(c);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

// R_*_COPY: the executable holds the variable, and a library must supply its first value.
bool is_copy_relocation(uint16_t machine, uint32_t type) {
  return ((machine == 3 || machine == 62) && type == 5) || (machine == 183 && type == 1024) ||
         (machine == 40 && type == 20) || (machine == 21 && type == 19);
}

void prefetch(const ByteReader& bytes, uint64_t offset) { __builtin_prefetch(bytes.slice(offset, 1).data()); }

}  // namespace

ElfImport ElfImport::named(std::string_view name) {
  uint32_t hash = 5381;
  const auto byte = [&](size_t at) { return uint32_t{static_cast<unsigned char>(name[at])}; };
  size_t at = 0;
  // Four steps of the loop below at once. C++ names are long.
  for (; at + 4 <= name.size(); at += 4)
    hash = hash * (33 * 33 * 33 * 33) + (byte(at) * 33 + byte(at + 1)) * (33 * 33) + byte(at + 2) * 33 +
           byte(at + 3);
  for (; at < name.size(); ++at) hash = hash * 33 + byte(at);
  return {.name = name, .hash = hash};
}

void ElfFile::read_gnu_hash(uint64_t offset) {
  GnuHash table{m_bytes.u32(offset), m_bytes.u32(offset + 4), m_bytes.u32(offset + 8),
                m_bytes.u32(offset + 12) & 31, offset + 16};
  table.buckets = table.bloom + table.bloom_words * word_size();
  table.chains = table.buckets + 4ULL * table.bucket_count;
  m_gnu_hash = table;
}

uint32_t ElfFile::symbol_count() const {
  if (m_symbols == 0) return 0;
  uint64_t count = 0;
  if (m_gnu_hash) {
    const GnuHash& hashes = *m_gnu_hash;
    for (uint64_t at = hashes.buckets; at < hashes.chains && m_bytes.has(at, 4); at += 4) {
      count = std::max<uint64_t>(count, m_bytes.u32(at));
    }
    if (count >= hashes.first_symbol && count != 0) {
      while (m_bytes.has(hashes.hash_of(count), 4) && (m_bytes.u32(hashes.hash_of(count)) & 1) == 0) ++count;
      ++count;
    } else {
      // An empty hash table does not tell how many imports there are.
      for (const Relocations& table : {m_data_relocations, m_call_relocations}) {
        for_each_relocation(
            table, [&](uint32_t index, uint32_t) { count = std::max<uint64_t>(count, index + 1ULL); });
      }
    }
  } else if (m_sysv_hash != 0) {
    count = m_bytes.u32(m_sysv_hash + 4);
  }
  return static_cast<uint32_t>(
      std::min(count, (m_bytes.size() - m_symbols) / (platform.is_64_bit ? 24 : 16)));
}

ElfFile::Symbol ElfFile::symbol(uint32_t index) const {
  const uint64_t at = symbol_offset(index);
  const uint64_t info = at + (platform.is_64_bit ? 4 : 12);
  return {m_bytes.u32(at), static_cast<uint8_t>(m_bytes.u8(info) >> 4), m_bytes.u16(info + 2) != 0};
}

ElfImport ElfFile::import_at(uint32_t index) const {
  ElfImport import = ElfImport::named(string_at(symbol(index).name));
  import.index = index;
  const size_t version = version_entry(index) & ~k_hidden_version;
  if (version < m_version_names.size())
    std::tie(import.version, import.version_library) = m_version_names[version];
  return import;
}

template <typename Visit>
void ElfFile::for_each_imported_index(const Visit& visit) const {
  // Undefined symbols are not hashed, and come first. An executable also hashes those whose address it takes.
  const uint32_t count = unhashed_count() != 0 ? unhashed_count() : symbol_count();
  for (uint32_t index = 1; index < count; ++index) {
    constexpr uint32_t k_ahead = 8;
    prefetch(m_strings, m_bytes.u32(symbol_offset(index + k_ahead)));
    const Symbol each = symbol(index);
    if (!each.defined && each.binding != STB_WEAK && each.binding != STB_LOCAL && each.name != 0)
      visit(index);
  }
  if (!is_executable) return;
  for_each_relocation(m_data_relocations, [&](uint32_t index, uint32_t type) {
    if (is_copy_relocation(platform.machine, type) && index < count && symbol(index).binding != STB_WEAK)
      visit(index);
  });
}

uint32_t ElfFile::unhashed_count() const {
  const uint32_t first_hashed = m_gnu_hash && !is_executable ? m_gnu_hash->first_symbol : 0;
  return first_hashed > 1 && m_bytes.has(symbol_offset(first_hashed), 0) ? first_hashed : 0;
}

std::vector<ElfImport> ElfFile::imports() const {
  std::vector<ElfImport> result;
  result.reserve(unhashed_count());
  for_each_imported_index([&](uint32_t index) { result.push_back(import_at(index)); });
  return result;
}

std::optional<ElfImport> ElfFile::find_import(std::string_view name) const {
  std::optional<ElfImport> found;
  for_each_imported_index([&](uint32_t index) {
    if (!found && is_string_at(symbol(index).name, name)) found = import_at(index);
  });
  return found;
}

bool ElfFile::matches(uint32_t index, const ElfImport& wanted) const {
  const Symbol candidate = symbol(index);
  if (!candidate.defined || candidate.binding == STB_LOCAL || !is_string_at(candidate.name, wanted.name))
    return false;
  const bool hidden = (version_entry(index) & k_hidden_version) != 0;
  const size_t version = version_entry(index) & ~k_hidden_version;
  // A program linked before the library had versions gets the oldest one, which has index 2.
  if (wanted.version.empty()) return version <= 2 || !hidden;
  const std::string_view name = version < m_version_names.size() ? m_version_names[version].first : "";
  return name == wanted.version || (name.empty() && !hidden);
}

bool ElfFile::passes_bloom_filter(uint32_t hash) const {
  const GnuHash& table = *m_gnu_hash;
  if (table.bucket_count == 0 || table.bloom_words == 0) return false;
  const uint32_t word_shift = platform.is_64_bit ? 6 : 5;
  const uint32_t bit_mask = (1U << word_shift) - 1;
  const uint64_t bloom = word(table.bloom + (hash >> word_shift & (table.bloom_words - 1)) * word_size());
  return (bloom >> (hash & bit_mask) & bloom >> (hash >> table.bloom_shift & bit_mask) & 1) != 0;
}

uint32_t ElfFile::next_with_hash(uint32_t index, uint32_t hash) const {
  const GnuHash& table = *m_gnu_hash;
  for (; index != 0 && index >= table.first_symbol && m_bytes.has(table.hash_of(index), 4); ++index) {
    const uint32_t entry = m_bytes.u32(table.hash_of(index));
    if ((entry ^ hash) >> 1 == 0) return index;
    if ((entry & 1) != 0) break;
  }
  return 0;
}

bool ElfFile::find_by_gnu_hash(const ElfImport& wanted) const {
  if (!passes_bloom_filter(wanted.hash)) return false;
  uint32_t index = m_bytes.u32(m_gnu_hash->bucket_of(wanted.hash));
  for (; (index = next_with_hash(index, wanted.hash)) != 0; ++index) {
    if (matches(index, wanted)) return true;
    if ((m_bytes.u32(m_gnu_hash->hash_of(index)) & 1) != 0) break;
  }
  return false;
}

uint32_t ElfFile::prefetch_lookups(std::span<const ElfImport* const> wanted) const {
  if (!m_gnu_hash) return ~0U;
  struct Lookup {
    uint32_t position, hash, index;
  };
  std::array<Lookup, k_most_prefetched> room;
  size_t count = 0;
  for (uint32_t position = 0; position < std::min(wanted.size(), room.size()); ++position) {
    room[count] = {position, wanted[position]->hash};
    count += passes_bloom_filter(room[count].hash) ? 1 : 0;
  }
  const std::span lookups(room.data(), count);
  for (Lookup& each : lookups) {
    each.index = m_bytes.u32(m_gnu_hash->bucket_of(each.hash));
    prefetch(m_bytes, m_gnu_hash->hash_of(each.index));
  }
  for (Lookup& each : lookups) {
    each.index = next_with_hash(each.index, each.hash);
    prefetch(m_bytes, symbol_offset(each.index));
    prefetch(m_bytes, m_versions + 2ULL * each.index);
  }
  uint32_t possible = 0;
  for (const Lookup& each : lookups) {
    possible |= (each.index != 0 ? 1U : 0U) << each.position;
    const uint64_t name = m_bytes.u32(symbol_offset(each.index));
    prefetch(m_strings, name);
    prefetch(m_strings, name + 64);
  }
  return possible;
}

bool ElfFile::find_by_sysv_hash(const ElfImport& wanted) const {
  const uint32_t bucket_count = m_bytes.u32(m_sysv_hash);
  if (bucket_count == 0) return false;
  const uint64_t chains = m_sysv_hash + 8 + 4ULL * bucket_count;
  uint32_t index = m_bytes.u32(m_sysv_hash + 8 + 4ULL * (sysv_hash(wanted.name) % bucket_count));
  // A damaged chain may be a ring.
  for (uint32_t steps = symbol_count(); index != 0 && steps > 0; --steps) {
    if (matches(index, wanted)) return true;
    index = m_bytes.u32(chains + 4ULL * index);
  }
  return false;
}

bool ElfFile::defines(const ElfImport& wanted) const {
  if (m_gnu_hash) return find_by_gnu_hash(wanted);
  return m_sysv_hash != 0 && find_by_sysv_hash(wanted);
}

void ElfFile::for_each_export(const std::function<void(std::string_view)>& visit,
                              const ElfNameSieve* sieve) const {
  const uint32_t count = symbol_count();
  for (uint32_t index = 1; index < count; ++index) {
    if (sieve != nullptr && m_gnu_hash && index >= m_gnu_hash->first_symbol &&
        !sieve->may_hold(m_bytes.u32(m_gnu_hash->hash_of(index))))
      continue;
    const Symbol each = symbol(index);
    if (each.defined && each.binding != STB_LOCAL) visit(string_at(each.name));
  }
}

void ElfFile::for_each_relocation(const Relocations& table,
                                  const std::function<void(uint32_t, uint32_t)>& visit) const {
  if (table.offset == 0) return;
  for (uint64_t at = table.offset; at - table.offset < table.size && m_bytes.has(at, table.entry_size);
       at += table.entry_size) {
    const uint64_t info = word(at + word_size());
    const int type_bits = platform.is_64_bit ? 32 : 8;
    visit(static_cast<uint32_t>(info >> type_bits), static_cast<uint32_t>(info & ((1ULL << type_bits) - 1)));
  }
}

std::vector<ElfBinding> ElfFile::bindings() const {
  std::vector<ElfBinding> result(symbol_count(), ElfBinding::never);
  const auto mark = [&](const Relocations& table, ElfBinding binding) {
    for_each_relocation(table, [&](uint32_t index, uint32_t) {
      if (index < result.size()) result[index] = binding;
    });
  };
  mark(m_call_relocations, ElfBinding::on_call);
  mark(m_data_relocations, ElfBinding::on_load);
  return result;
}

}  // namespace stackmend
