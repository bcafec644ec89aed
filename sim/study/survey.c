#include "sim/study/survey.h"

#include "sim/study/assignment.h"
#include "sim/study/digests.h"
#include "sim/study/identity.h"

typedef struct {
    Survey *survey;
    bool allow_code;
    Digest build;
    PlanCursor cursor;
    StoredPolicy *policies;
    DraftSlot *slots;
    DraftPlan *plans;
    Digests keys;
    Digest all_keys;  /* of the slots so far, in order */
    Digests borrowed; /* pairs of a plan and a policy other than the first to have it */
} Surveyor;

static Digest digest_of_text(const char *text)
{
    return digest_of(text, strlen(text));
}

static void note_slot(Surveyor *surveyor, uint32_t slot)
{
    const Plan *plan = &surveyor->cursor.plan;
    size_t policy_count = surveyor->survey->study->policy_count, policy = slot % policy_count;
    const Digest parts[] = {plan->identity, surveyor->build, {surveyor->cursor.seed}};
    Digest key = digest_of(parts, sizeof parts);

    DraftSlot *noted = &surveyor->slots[slot];
    noted->leads = digests_add(&surveyor->keys, key, &noted->plan);
    if (noted->leads)
        surveyor->plans[noted->plan] = (DraftPlan){slot, plan->repeatable};
    else if (surveyor->plans[noted->plan].first_slot % policy_count != policy)
        noted->leads = digests_add(&surveyor->borrowed, digest_join(key, (Digest){policy}), NULL);

    surveyor->all_keys = digest_join(surveyor->all_keys, key);
    const EngineType *type = plan->policy.type;
    surveyor->survey->runs_code |= type && type->runs_code;
    if (slot < policy_count)
        surveyor->policies[slot] =
            (StoredPolicy){surveyor->survey->study->policy_names[slot], type ? type->name : ""};
}

static bool visit_all(Reader *reader, Surveyor *surveyor, size_t slot_count)
{
    const Study *study = surveyor->survey->study;
    PlanCursor *cursor = &surveyor->cursor;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (!cursor_visit(cursor, slot, reader->error) ||
            !plan_check_code(&cursor->plan, study, slot, surveyor->allow_code, reader->error))
            return false;
        note_slot(surveyor, slot);
    }
    for (size_t i = 0; i < study->sweep.axis_count; i++) {
        const Axis *axis = &study->sweep.axes[i];
        if (!(cursor->applied >> i & 1U))
            return refuse_unapplied(reader, study->document, axis->key, axis->origin);
    }
    return true;
}

/* The names of the inputs are left out, so that a study is the same from any folder. */
static Digest digest_with_sources(Digest digest, const Study *study)
{
    for (size_t i = 0; i < study->recipe.set_count; i++)
        digest = digest_join(digest, digest_of_text(study->recipe.sets[i]));
    for (size_t i = 0; i < inputs_count(study->inputs); i++)
        digest = digest_join(digest, inputs_at(study->inputs, i)->digest);
    return digest;
}

static void write_params(const void *sweep, size_t point, Text *params)
{
    sweep_write_params(sweep, point, params);
}

static Draft draft_of(const Study *study, const Surveyor *surveyor, Build build, Arena *arena)
{
    DigestText digest = digest_text(digest_with_sources(surveyor->all_keys, study));
    return (Draft){{.study = study->name,
                    .digest = arena_printf(arena, "%s", digest.text),
                    .recipe = study->recipe,
                    .build = build,
                    .policies = surveyor->policies,
                    .policy_count = study->policy_count,
                    .point_count = study->sweep.point_count,
                    .replications = study->replications,
                    .seed = study->seed},
                   .records_all = study->record == RECORDING_ALL,
                   .inputs = study->inputs,
                   .slots = surveyor->slots,
                   .plans = surveyor->plans,
                   .plan_keys = surveyor->keys.list.items,
                   .plan_count = surveyor->keys.list.count,
                   .write_params = write_params,
                   .context = &study->sweep};
}

const Survey *survey_take(Reader *reader, const Study *study, bool allow_code)
{
    Arena *arena = reader->arena;
    Survey *survey = ARENA_NEW(arena, Survey);
    survey->study = study;
    Build build = this_build(arena);
    size_t slot_count = study->sweep.point_count * study->policy_count;
    Surveyor surveyor = {survey,
                         allow_code,
                         digest_of_text(build.digest),
                         {study, reader->warnings},
                         ARENA_ARRAY(arena, StoredPolicy, study->policy_count),
                         ARENA_ARRAY(arena, DraftSlot, slot_count),
                         ARENA_ARRAY(arena, DraftPlan, slot_count)};
    bool ok = visit_all(reader, &surveyor, slot_count);
    survey->draft = draft_of(study, &surveyor, build, arena);

    arena_defer(arena, free, surveyor.keys.list.items);
    surveyor.keys.list.items = NULL;
    digests_free(&surveyor.keys);
    digests_free(&surveyor.borrowed);
    cursor_free(&surveyor.cursor);
    return ok ? survey : NULL;
}
