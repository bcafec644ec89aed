/* A fuzz target takes any bytes. It may refuse them, but must not crash, hang, leak, or break the
 * promises that it asserts. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
