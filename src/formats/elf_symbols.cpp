// The dynamic symbol table, its two kinds of hash table, and the relocations that use it.
//
// DT_GNU_HASH: bucket count, first hashed symbol, Bloom words, Bloom shift; the Bloom filter; the
// buckets; then one hash for each symbol, whose lowest bit ends a chain.
// DT_HASH: bucket count, symbol count; the buckets; the next symbol for each symbol.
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

}  // namespace

ElfImport ElfImport::named(std::string_view name) {
  uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
  return {.name = name, .hash = hash};
}

uint32_t ElfFile::symbol_count() const {
  if (m_symbols == 0) return 0;
  uint64_t count = 0;
  if (m_gnu_hash != 0) {
    const uint32_t first = m_bytes.u32(m_gnu_hash + 4);
    const uint64_t buckets = m_gnu_hash + 16 + m_bytes.u32(m_gnu_hash + 8) * word_size();
    const uint64_t chains = buckets + 4ULL * m_bytes.u32(m_gnu_hash);
    for (uint64_t at = buckets; at < chains && m_bytes.has(at, 4); at += 4) {
      count = std::max<uint64_t>(count, m_bytes.u32(at));
    }
    if (count >= first && count != 0) {
      const auto hash_at = [&](uint64_t index) { return chains + 4 * (index - first); };
      while (m_bytes.has(hash_at(count), 4) && (m_bytes.u32(hash_at(count)) & 1) == 0) ++count;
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
  const uint64_t at = m_symbols + uint64_t{index} * (platform.is_64_bit ? 24 : 16);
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

std::vector<ElfImport> ElfFile::imports() const {
  std::vector<ElfImport> result;
  uint32_t count = symbol_count();
  // Undefined symbols are not hashed, and come first. An executable also hashes those whose address it takes.
  const uint32_t first_hashed = m_gnu_hash != 0 ? m_bytes.u32(m_gnu_hash + 4) : 0;
  if (first_hashed > 1 && !is_executable) count = std::min(count, first_hashed);
  for (uint32_t index = 1; index < count; ++index) {
    const Symbol each = symbol(index);
    if (!each.defined && each.binding != STB_WEAK && each.binding != STB_LOCAL && each.name != 0) {
      result.push_back(import_at(index));
    }
  }
  if (is_executable) {
    for_each_relocation(m_data_relocations, [&](uint32_t index, uint32_t type) {
      if (is_copy_relocation(platform.machine, type) && index < count && symbol(index).binding != STB_WEAK) {
        result.push_back(import_at(index));
      }
    });
  }
  return result;
}

bool ElfFile::matches(uint32_t index, const ElfImport& wanted) const {
  const Symbol candidate = symbol(index);
  if (!candidate.defined || candidate.binding == STB_LOCAL || string_at(candidate.name) != wanted.name)
    return false;
  const bool hidden = (version_entry(index) & k_hidden_version) != 0;
  const size_t version = version_entry(index) & ~k_hidden_version;
  // A program linked before the library had versions gets the oldest one, which has index 2.
  if (wanted.version.empty()) return version <= 2 || !hidden;
  const std::string_view name = version < m_version_names.size() ? m_version_names[version].first : "";
  return name == wanted.version || (name.empty() && !hidden);
}

bool ElfFile::find_by_gnu_hash(const ElfImport& wanted) const {
  const uint32_t bucket_count = m_bytes.u32(m_gnu_hash);
  const uint32_t bloom_words = m_bytes.u32(m_gnu_hash + 8);
  if (bucket_count == 0 || bloom_words == 0) return false;
  const uint32_t word_shift = platform.is_64_bit ? 6 : 5;
  const uint32_t bit_mask = (1U << word_shift) - 1;
  const uint64_t bloom =
      word(m_gnu_hash + 16 + (wanted.hash >> word_shift & (bloom_words - 1)) * word_size());
  const uint32_t second_hash = wanted.hash >> (m_bytes.u32(m_gnu_hash + 12) & 31);
  if ((bloom >> (wanted.hash & bit_mask) & bloom >> (second_hash & bit_mask) & 1) == 0) return false;

  const uint32_t first = m_bytes.u32(m_gnu_hash + 4);
  const uint64_t buckets = m_gnu_hash + 16 + bloom_words * word_size();
  uint32_t index = m_bytes.u32(buckets + 4ULL * (wanted.hash % bucket_count));
  if (index == 0 || index < first) return false;
  for (uint64_t at = buckets + 4ULL * bucket_count + 4ULL * (index - first); m_bytes.has(at, 4);
       at += 4, ++index) {
    const uint32_t hash = m_bytes.u32(at);
    if ((hash ^ wanted.hash) >> 1 == 0 && matches(index, wanted)) return true;
    if ((hash & 1) != 0) break;
  }
  return false;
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
  if (m_gnu_hash != 0) return find_by_gnu_hash(wanted);
  return m_sysv_hash != 0 && find_by_sysv_hash(wanted);
}

void ElfFile::for_each_export(const std::function<void(std::string_view)>& visit) const {
  const uint32_t count = symbol_count();
  for (uint32_t index = 1; index < count; ++index) {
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
