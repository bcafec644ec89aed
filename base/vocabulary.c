#include "base/vocabulary.h"

#include "base/text.h"

int vocabulary_find(const Vocabulary *vocabulary, const char *name)
{
    for (int metric = 0; metric < vocabulary->count; metric++)
        if (same_text(vocabulary->names[metric], name))
            return metric;
    return -1;
}

int vocabulary_use(Vocabulary *vocabulary, const char *name)
{
    int metric = vocabulary_find(vocabulary, name);
    if (metric < 0 && vocabulary->open && vocabulary->count < VOCABULARY_MOST_METRICS) {
        metric = vocabulary->count++;
        vocabulary->names[metric] = name;
    }
    if (metric >= 0)
        vocabulary->used[metric] = true;
    return metric;
}

void vocabulary_use_all(Vocabulary *vocabulary)
{
    for (int metric = 0; metric < vocabulary->count; metric++)
        vocabulary->used[metric] = true;
}
