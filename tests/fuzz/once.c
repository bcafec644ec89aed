/* Stands in for libFuzzer, and passes each file to the target once. */
#include "tests/fuzz/fuzz.h"

#include "base/inputs.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    Inputs *inputs = inputs_create();
    Error error = {"no seeds"};
    const Input *seed = NULL;
    for (int i = 1; i < argc && (seed = inputs_file(inputs, argv[i], &error)); i++) {
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)seed->bytes, seed->size);
    }
    if (!seed)
        fprintf(stderr, "%s\n", error.message);
    inputs_destroy(inputs);
    return !seed;
}
