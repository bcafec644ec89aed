/* Sorting a sample, which qsort() would make the dearest part of growing a tree. */
#pragma once

#include <stddef.h>

/* A value of a pooled sample, and which member it came from. */
typedef struct {
    double value;
    int member;
} IndexedValue;

/* Sorts by rising value, in linear time. Ties keep their order. */
void indexed_sort(IndexedValue *values, size_t count);

/* The same, and quicker if all but the last `fresh` are nearly in order. */
void indexed_sort_again(IndexedValue *values, size_t count, size_t fresh);
