#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 * 1024 * 1024 };

static void *or_abort(void *block)
{
    if (!block)
        abort();
    return block;
}

void *allocate(size_t count, size_t size)
{
    return or_abort(calloc(count ? count : 1, size ? size : 1));
}

void *allocate_aligned(size_t size)
{
    size_t unit = size < 2 * (size_t)HUGE_PAGE ? CACHE_LINE : HUGE_PAGE;
    size_t whole = (size / unit + 1) * unit;
    void *block = or_abort(aligned_alloc(unit, whole));
    if (unit == HUGE_PAGE)
        madvise(block, whole, MADV_HUGEPAGE);
    return block;
}

void *reallocate(void *block, size_t count, size_t size)
{
    return or_abort(reallocarray(block, count ? count : 1, size ? size : 1));
}

void *duplicate(const void *source, size_t size)
{
    void *copy = reallocate(NULL, size, 1);
    return size ? memcpy(copy, source, size) : copy;
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t doubled = *capacity < 4 ? 8 : 2 * *capacity;
    *capacity = needed > doubled ? needed : doubled;
    return reallocate(items, *capacity, size);
}
