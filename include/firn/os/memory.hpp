#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

#include <firn/os/platform.hpp>

namespace firn::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Fresh memory, on huge pages where the system gives them. `size` is a multiple of `huge_page`.
inline void* map_huge_pages(std::size_t size) {
  void* area = ::mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED) throw std::bad_alloc();
  const std::size_t lead = (huge_page - (reinterpret_cast<std::uintptr_t>(area) % huge_page)) % huge_page;
  char* aligned = static_cast<char*>(area) + lead;
  if (lead != 0) ::munmap(area, lead);
  ::munmap(aligned + size, huge_page - lead);
#if FIRN_LINUX_CALLS
  ::madvise(aligned, size, MADV_HUGEPAGE);
#endif
  return aligned;
}

inline void unmap_pages(void* start, std::size_t size) { ::munmap(start, size); }

}  // namespace firn::detail
