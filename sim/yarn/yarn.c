/* A cluster without limits: every container that the service wants is granted. */
#include "sim/yarn/yarn.h"

struct Yarn {
    YarnSetup setup;
    int wanted;
    int64_t granted;
};

static bool read_block(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    warn_at(reader->warnings, node->origin, "queues and jobs are not modelled yet");
    *(const void **)field = node;
    return true;
}

const SettingType setting_yarn = {"group", sizeof(void *), read_block};

bool yarn_check_service(const YarnSettings *settings, const Resource *container, bool bounded,
                        Error *error)
{
    return true;
}

Yarn *yarn_create(const YarnSettings *settings, const YarnSetup *setup)
{
    return duplicate(&(Yarn){*setup}, sizeof(Yarn));
}

void yarn_destroy(Yarn *yarn)
{
    free(yarn);
}

static void grant(void *context, int64_t subject)
{
    Yarn *yarn = context;
    while (yarn->wanted > 0) {
        yarn->wanted--;
        yarn->setup.service.granted(yarn->setup.service.context, yarn->granted++);
    }
}

void yarn_want(Yarn *yarn, int count, Resource container)
{
    yarn->wanted = count;
    events_schedule(yarn->setup.events, yarn->setup.events->now, RANK_REACTION, grant, yarn, 0);
}

void yarn_release(Yarn *yarn, int64_t container)
{
}

Resource yarn_headroom(const Yarn *yarn)
{
    return (Resource){INT_MAX, INT_MAX};
}

bool yarn_idle(const Yarn *yarn)
{
    return true;
}

void yarn_report(Yarn *yarn, const YarnReport *report)
{
    for (size_t i = 0; i < columns_count(yarn_summary_columns); i++)
        table_add_empty(report->summary);
}
