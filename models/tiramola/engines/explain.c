/* What an engine has learnt, for people: a tree or a table as text, or either as a DOT graph. */
#include "models/tiramola/engines/outline.h"

#include <inttypes.h>

enum { MOST_INDENT = 32 }; /* levels; deeper lines give their depth as a number */

static const char *action_text(Arena *arena, Action action)
{
    return action.kind == ACTION_NO_OP
               ? action_names[action.kind]
               : arena_printf(arena, "%s %.10g", action_names[action.kind], action_value(action));
}

static const char *best_text(Outline *outline, int state)
{
    int best = qtable_best(outline->space->table, state);
    return action_text(&outline->arena, outline->learner->settings->actions.items[best]);
}

static void add_qvalues(const Outline *outline, int state, int width, Text *text)
{
    const QTable *table = outline->space->table;
    for (int action = 0; action < table->action_count; action++) {
        double q = qtable_row(table, state)[action];
        if (q == ILLEGAL)
            text_printf(text, " %*s", width, "-");
        else
            text_printf(text, " %*.6g", width, q);
    }
}

static void add_action_names(Outline *outline, const char *separator, int width, Text *text)
{
    const Actions *actions = &outline->learner->settings->actions;
    for (int i = 0; i < actions->count; i++)
        text_printf(text, "%s %*s", i ? separator : "", width,
                    action_text(&outline->arena, actions->items[i]));
}

static void add_tree_summary(Outline *outline, Text *text)
{
    const Tree *tree = outline->space->tree;
    text_printf(text, "A decision tree. States: %d. Splits: %zu.\n", tree_leaf_count(tree),
                tree->nodes.count - tree->initial_nodes);
    for (int column = 0; column < tree->columns->splittable; column++) {
        int metric = tree->columns->metrics[column];
        text_printf(text, "%8" PRId64 " on %s\n", tree->splits_by_metric[metric],
                    printable_name(&outline->arena, outline->learner->metrics->names[metric]));
    }
    text_add(text, "\nEach state has its best action, its experiences, and the Q-values of");
    add_action_names(outline, ",", 0, text);
    text_add(text, ".\n\n");
}

static void write_tree(Outline *outline, Text *text)
{
    add_tree_summary(outline, text);
    size_t count = outline->branches.count;
    for (size_t i = count > 1; i < count && i <= MOST_TEXT_LINES; i++) {
        const Branch *branch = &outline->branches.items[i];
        for (int level = 1; level < branch->depth && level <= MOST_INDENT; level++)
            text_add(text, "| ");
        if (branch->depth > MOST_INDENT + 1)
            text_printf(text, "(depth %d) ", branch->depth);
        text_add(text, branch->condition);
        if (branch->state >= 0) {
            text_printf(text, "  ->  %s  (%" PRId64 "; Q", best_text(outline, branch->state),
                        branch->visits);
            add_qvalues(outline, branch->state, 0, text);
            text_add(text, ")");
        }
        text_add(text, "\n");
    }
    if (count > MOST_TEXT_LINES + 1)
        text_printf(text, "... and %zu more lines\n", count - MOST_TEXT_LINES - 1);
}

static void add_sub_models(Outline *outline, Text *text)
{
    const Learner *learner = outline->learner;
    text_add(text, "Sub-models, with the active one starred:\n"
                   "    quality  suggestions   states  optional parameters\n");
    for (const StateSpace *space = learner->spaces; space < learner->spaces + learner->space_count;
         space++) {
        text_printf(text, "%c %9.6f %12" PRId64 " %8d ", space == outline->space ? '*' : ' ',
                    space->quality, space->suggestions, qtable_state_count(space->table));
        for (int i = learner->settings->grid.axis_count; i < space->grid->axis_count; i++)
            text_printf(text, " %s", printable_name(&outline->arena, space->grid->axes[i].name));
        text_add(text, space == learner->spaces ? " none\n" : "\n");
    }
    text_add(text, "\n");
}

static int axis_width(const GridAxis *axis)
{
    return (int)greater((double)strlen(axis->name), 16);
}

static void write_table(Outline *outline, Text *text)
{
    enum { WIDTH = 13 };
    const Grid *grid = outline->space->grid;
    Arena *arena = &outline->arena;
    if (outline->learner->space_count > 1)
        add_sub_models(outline, text);
    int64_t visited = outline->branches.items[0].states;
    text_printf(text,
                "A grid. States: %.0f. Those with experience, and their Q-values: %" PRId64 ".\n\n",
                grid_size(grid), visited);
    for (const GridAxis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++)
        text_printf(text, "%-*s  ", axis_width(axis), printable_name(arena, axis->name));
    text_printf(text, "%-*s %*s", WIDTH, "best action", WIDTH, "experiences");
    add_action_names(outline, "", WIDTH, text);
    int lines = 0;
    for (size_t i = 0; i < outline->branches.count && lines < MOST_TEXT_LINES; i++) {
        const Branch *branch = &outline->branches.items[i];
        if (branch->state < 0)
            continue;
        text_add(text, "\n");
        for (int axis = 0; axis < grid->axis_count; axis++)
            text_printf(text, "%-*s  ", axis_width(&grid->axes[axis]),
                        bin_text(arena, &grid->axes[axis], grid_bin(grid, branch->state, axis)));
        text_printf(text, "%-*s %*" PRId64, WIDTH, best_text(outline, branch->state), WIDTH,
                    branch->visits);
        add_qvalues(outline, branch->state, WIDTH, text);
        lines++;
    }
    text_add(text, "\n");
    if (visited > lines)
        text_printf(text, "... and %" PRId64 " more lines\n", visited - lines);
}

/* Graphviz reads both backslash escapes and HTML entities in a quoted label. */
static void add_dot_text(Text *text, const char *string)
{
    for (const char *next = string; *next; next++) {
        if (*next == '"' || *next == '\\')
            text_add(text, "\\");
        text_append(text, next, 1);
        if (*next == '&')
            text_add(text, "amp;");
    }
}

static void draw_branch(Outline *outline, size_t number, bool open, Text *text)
{
    static const char *const colours[ACTION_KINDS] = {
        [ACTION_NO_OP] = "#eeeeee",  [ACTION_ADD] = "#b5dcf2",     [ACTION_REMOVE] = "#f7d9a0",
        [ACTION_RESIZE] = "#e6c4d8", [ACTION_SET_VMS] = "#c5e3bf", [ACTION_SET_CPUS] = "#d5cdf0"};
    const Branch *branch = &outline->branches.items[number];
    text_printf(text, "  n%zu [label=\"", number);
    add_dot_text(text, branch->condition);
    if (branch->state >= 0) {
        const QTable *table = outline->space->table;
        Action best = outline->learner->settings->actions.items[qtable_best(table, branch->state)];
        text_printf(text, "\\n%s: Q %.6g, %" PRId64 " experiences\", fillcolor=\"%s\"];\n",
                    action_text(&outline->arena, best), qtable_value(table, branch->state),
                    branch->visits, colours[best.kind]);
    } else if (open) {
        text_add(text, "\"];\n");
    } else {
        text_printf(text, "\\n%" PRId64 " states, %" PRId64 " experiences\", style=dashed];\n",
                    branch->states, branch->visits);
    }
    if (branch->parent >= 0)
        text_printf(text, "  n%d -> n%zu;\n", branch->parent, number);
}

/* Opens the branches with most experience first, for as long as their boxes fit. */
static bool *choose_open_branches(Outline *outline)
{
    size_t count = outline->branches.count;
    const Branch *branches = outline->branches.items;
    int *children = ARENA_ARRAY(&outline->arena, int, count);
    IndexedValue *busiest = ARENA_ARRAY(&outline->arena, IndexedValue, count);
    for (size_t i = 0; i < count; i++) {
        busiest[i] = (IndexedValue){-(double)branches[i].visits, (int)i};
        if (i > 0)
            children[branches[i].parent]++;
    }
    indexed_sort(busiest, count);
    bool *open = ARENA_ARRAY(&outline->arena, bool, count);
    int drawn = 1;
    for (size_t i = 0; i < count; i++) {
        int next = busiest[i].member;
        open[next] =
            (next == 0 || open[branches[next].parent]) && drawn + children[next] <= MOST_DRAWN;
        drawn += open[next] ? children[next] : 0;
    }
    return open;
}

static void write_dot(Outline *outline, Text *text)
{
    const bool *open = choose_open_branches(outline);
    text_add(text, "digraph learnt {\n  rankdir=LR;\n  nodesep=0.08;\n  edge [arrowhead=none];\n"
                   "  node [shape=box, style=\"rounded,filled\", fillcolor=white, "
                   "fontname=Helvetica, fontsize=10, height=0.3];\n");
    for (size_t i = 0; i < outline->branches.count; i++)
        if (i == 0 || open[outline->branches.items[i].parent])
            draw_branch(outline, i, open[i], text);
    text_add(text, "}\n");
}

void learner_explain(const void *engine, ExplainFormat format, Text *explanation)
{
    Outline outline = outline_of(engine);
    if (format == EXPLAIN_DOT)
        write_dot(&outline, explanation);
    else if (outline.space->tree)
        write_tree(&outline, explanation);
    else
        write_table(&outline, explanation);
    arena_free(&outline.arena);
}
