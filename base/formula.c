#include "base/formula.h"

#include "base/memory.h"

#include <ctype.h>
#include <muParserDLL.h>
#include <pthread.h>
#include <stdio.h>

/* An expression over the variables v0, v1, ... A parser costs more to make than a short run does,
 * so idle evaluators wait here for the next run. */
typedef struct {
    const char *expression;
    int variable_count;
    pthread_mutex_t lock;
    Evaluator *idle;
} Program;

struct Formula {
    Program *program;
    int metrics[FORMULA_MOST_METRICS]; /* the metric behind each variable */
    int count;
};

struct Evaluator {
    muParserHandle_t parser;
    const Formula *formula;
    Evaluator *next_idle;
    double variables[FORMULA_MOST_METRICS];
};

static Evaluator *compile(const Program *program)
{
    Evaluator *evaluator = NEW(Evaluator);
    evaluator->parser = mupCreate(muBASETYPE_FLOAT);
    for (int i = 0; i < program->variable_count; i++) {
        char name[16];
        snprintf(name, sizeof name, "v%d", i);
        mupDefineVar(evaluator->parser, name, &evaluator->variables[i]);
    }
    mupDefineFun1(evaluator->parser, "floor", floor, true);
    mupDefineFun1(evaluator->parser, "ceil", ceil, true);
    mupDefineFun2(evaluator->parser, "pow", pow, true);
    mupSetExpr(evaluator->parser, program->expression);
    return evaluator;
}

static void release_program(void *object)
{
    Program *program = object;
    while (program->idle) {
        Evaluator *evaluator = program->idle;
        program->idle = evaluator->next_idle;
        mupRelease(evaluator->parser);
        free(evaluator);
    }
}

Evaluator *evaluator_create(const Formula *formula)
{
    Program *program = formula->program;
    pthread_mutex_lock(&program->lock);
    Evaluator *evaluator = program->idle ? program->idle : compile(program);
    program->idle = evaluator->next_idle;
    pthread_mutex_unlock(&program->lock);
    evaluator->formula = formula;
    return evaluator;
}

void evaluator_destroy(Evaluator *evaluator)
{
    if (!evaluator)
        return;
    Program *program = evaluator->formula->program;
    pthread_mutex_lock(&program->lock);
    evaluator->next_idle = program->idle;
    program->idle = evaluator;
    pthread_mutex_unlock(&program->lock);
}

double evaluate(Evaluator *evaluator, const double *metrics)
{
    const Formula *formula = evaluator->formula;
    for (int i = 0; i < formula->count; i++)
        evaluator->variables[i] = metrics[formula->metrics[i]];
    return mupEval(evaluator->parser);
}

/* muparser's own positions and variables are those of the rewritten formula. */
static bool check_expression(muParserHandle_t parser, Error *error)
{
    int results = 0;
    mupEvalMulti(parser, &results);
    if (!mupError(parser))
        return results == 1 ||
               fail(error, "a comma separates two formulas; write decimals with a point");
    const char *token = mupGetErrorToken(parser);
    if (token[0] == 'v' && isdigit((unsigned char)token[1]))
        return fail(error, "an operator is missing before a metric");
    const char *message = mupGetErrorMsg(parser), *position = strstr(message, " at ");
    return fail(error, "%.*s", (int)(position ? position - message : INT_MAX), message);
}

/* The evaluator that checks the expression then waits for the first run. */
static void *make_program(void *unchecked, Arena *arena, Error *error)
{
    Program *program = arena_copy(arena, unchecked, sizeof *program);
    program->expression = arena_text(arena, program->expression);
    pthread_mutex_init(&program->lock, NULL);
    program->idle = compile(program);
    arena_defer(arena, release_program, program);
    return check_expression(program->idle->parser, error) ? program : NULL;
}

static bool in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '%';
}

/* The length of the name at `text`. A known metric may hold other characters, as I/O_per_sec. */
static size_t name_length(const MetricList *metrics, const char *text)
{
    size_t length = 0;
    while (in_name(text[length]))
        length++;
    for (int i = 0; text[length] && text[length] != ' ' && i < metrics->count; i++) {
        size_t known = strlen(metrics->names[i]);
        if (known > length && strncmp(text, metrics->names[i], known) == 0 && !in_name(text[known]))
            length = known;
    }
    return length;
}

static bool add_variable(Reader *reader, const Node *node, const char *name, Formula *formula,
                         Text *expression)
{
    int metric = reader_metric(reader, node, name);
    if (metric < 0)
        return false;
    int variable = 0;
    while (variable < formula->count && formula->metrics[variable] != metric)
        variable++;
    if (variable == FORMULA_MOST_METRICS)
        return reader_fail(reader, node, "more than the limit of %d metrics", FORMULA_MOST_METRICS);
    formula->count += variable == formula->count;
    formula->metrics[variable] = metric;
    text_printf(expression, "v%d", variable);
    return true;
}

static bool is_assignment(const char *start, const char *at)
{
    return *at == '=' && at[1] != '=' && (at == start || !strchr("=<>!", at[-1]));
}

/* Rewrites the formula with safe variable names in place of the metrics'. */
static bool substitute(Reader *reader, const Node *node, Formula *formula, Text *expression)
{
    for (const char *at = node->text, *end = NULL; *at; at = end) {
        if (is_assignment(node->text, at))
            return reader_fail(reader, node, "'=' assigns; to compare, write '=='");
        if (at[0] == '*' && at[1] == '*') {
            text_add(expression, "^");
            end = at + 2;
            continue;
        }
        bool is_metric = false;
        if (isdigit((unsigned char)*at)) {
            scan_number(at, &end);
        } else if (in_name(*at)) {
            end = at + name_length(reader->metrics, at);
            is_metric = end[strspn(end, " ")] != '(' && *at != '_'; /* else a function, or _pi */
        } else {
            end = at + 1;
        }
        size_t length = (size_t)(end - at);
        if (!is_metric)
            text_append(expression, at, length);
        else if (!add_variable(reader, node, arena_string(reader->arena, at, length), formula,
                               expression))
            return false;
    }
    return true;
}

static bool find_program(Reader *reader, const Node *node, Formula *formula, const char *expression)
{
    Program unchecked = {.expression = expression, .variable_count = formula->count};
    const char *name = arena_printf(reader->arena, "formula %d %s", formula->count, expression);
    formula->program = inputs_derive(reader->inputs, name, make_program, &unchecked, reader->error);
    return formula->program || reader_fail(reader, node, "cannot read the formula '%s': %s",
                                           node->text, reader->error->message);
}

static bool read_formula(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    if (node->kind != NODE_SCALAR || strlen(node->text) > FORMULA_MOST_BYTES)
        return reader_fail(reader, node, "must be a formula of at most %d characters",
                           FORMULA_MOST_BYTES);
    Formula *formula = ARENA_NEW(reader->arena, Formula);
    *(const Formula **)field = formula;
    Text expression = {0};
    bool ok = substitute(reader, node, formula, &expression) &&
              find_program(reader, node, formula, text_string(&expression));
    text_free(&expression);
    return ok;
}

const SettingType setting_formula = {"formula", sizeof(void *), read_formula, KEYED_AS_WRITTEN};
