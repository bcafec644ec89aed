/* The topics of `tirasim describe` that draw on the whole program. They live in the arena. */
#pragma once

#include "sim/report/reference.h"

Topic commands_topic(Arena *arena);
Topic formats_topic(Arena *arena);
Topic hadoop_topic(Arena *arena);
Topic limits_topic(Arena *arena);

/* They follow the views of runs. */
void add_view_topics(Topics *topics, Arena *arena);
