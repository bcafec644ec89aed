#include "sim/study/agenda.h"

static size_t replications_of(const Agenda *agenda)
{
    return (size_t)agenda->survey->study->replications;
}

static size_t run_count(const Agenda *agenda)
{
    return agenda->survey->draft.plan_count * replications_of(agenda);
}

/* Runs are dealt like cards, but each round starts one shard further on, so that no shard gets all
 * the runs of a slow policy. */
static bool in_shard(Shard shard, size_t run)
{
    size_t count = (size_t)shard.count;
    return count == 1 || (run + run / count) % count == (size_t)shard.index;
}

static bool wants_steps(const Agenda *agenda, uint32_t plan, int replication)
{
    const Study *study = agenda->survey->study;
    if (study->record != RECORDING_FIRST)
        return study->record == RECORDING_ALL;
    return replication == 0 && agenda->survey->draft.plans[plan].first_slot < study->policy_count;
}

Agenda agenda_create(const Survey *survey, Shard shard)
{
    Agenda agenda = {survey, shard};
    size_t runs = run_count(&agenda);
    agenda.stored = NEW_ARRAY(uint8_t, runs / 8 + 1);
    for (size_t run = 0; run < runs; run++)
        agenda.total += in_shard(shard, run);
    agenda.pending = agenda.total;
    return agenda;
}

void agenda_free(Agenda *agenda)
{
    free(agenda->stored);
}

static void strike_off(void *context, RunLabel stored)
{
    Agenda *agenda = context;
    size_t run = stored.plan * replications_of(agenda) + (size_t)stored.replication;
    if (!in_shard(agenda->shard, run))
        return;
    if (!agenda->survey->draft.plans[stored.plan].repeatable) {
        agenda->has_stale = true;
    } else if (stored.record || !wants_steps(agenda, stored.plan, stored.replication)) {
        agenda->stored[run / 8] |= (uint8_t)(1U << run % 8);
        agenda->pending--;
    }
}

bool agenda_consult(Agenda *agenda, Writer *writer, int64_t *plan_ids, Error *error)
{
    const Draft *draft = &agenda->survey->draft;
    return writer_enter(writer, draft, false, plan_ids, error) &&
           writer_list(writer, draft, plan_ids, strike_off, agenda, error) &&
           (!agenda->has_stale || writer_enter(writer, draft, true, plan_ids, error));
}

bool agenda_take(Agenda *agenda, Task *task)
{
    if (agenda->pending == 0)
        return false;
    size_t run = agenda->next;
    while (agenda->stored[run / 8] >> run % 8 & 1U || !in_shard(agenda->shard, run))
        run++;
    agenda->next = run + 1;
    agenda->pending--;
    uint32_t plan = (uint32_t)(run / replications_of(agenda));
    int replication = (int)(run % replications_of(agenda));
    *task = (Task){{plan, replication, wants_steps(agenda, plan, replication)},
                   agenda->survey->draft.plans[plan].first_slot};
    return true;
}
