/* Allocation and growable arrays.
 *
 * Every input has a stated limit, so running out of memory is not a condition to recover from:
 * these functions abort instead of returning NULL. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed room for `count` items. Release with free(). */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *source, size_t size) __attribute__((returns_nonnull, malloc));

enum { CACHE_LINE = 64 };

/* Room that is not zeroed, for data that is read all over in a hot loop. It starts a cache line,
 * and has huge pages if it is large. Release with free(). */
void *allocate_aligned(size_t size) __attribute__((returns_nonnull, malloc));

#define NEW(Type) ((Type *)allocate(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)allocate(count, sizeof(Type)))

/* A growable array, empty when zeroed. The macros evaluate `array` more than once. */
#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

#define array_reserve(array, needed)                                                               \
    ((void)((needed) > (array)->capacity &&                                                        \
            ((array)->items =                                                                      \
                 array_grow((array)->items, &(array)->capacity, needed, sizeof *(array)->items))))

#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array)->count + 1),                                                     \
     (void)((array)->items[(array)->count++] = __VA_ARGS__))

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))
