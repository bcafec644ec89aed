/* For the commands that we suggest, so that they can be pasted into a shell. */
#pragma once

#include "base/arena.h"

/* The word, in quotes if it needs them. */
const char *shell_word(Arena *arena, const char *word);
