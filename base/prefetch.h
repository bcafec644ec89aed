/* With thousands of things in play, the one whose turn has come has long left the cache. Asking for
 * its parts together takes one wait for memory, where meeting them one by one takes a wait each. */
#pragma once

#include "base/memory.h"

/* Changes nothing but speed. Inlined by force, or the compiler drops the call as useless. */
__attribute__((always_inline)) static inline void prefetch(const void *start, size_t size)
{
    for (size_t offset = 0; start && offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}
