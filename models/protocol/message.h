/* The line protocol between a caller and an engine. `tirasim decide` is on the engine's side of it,
 * and the model `external` on the caller's. */
#pragma once

#include "models/protocol/values.h"

/* By Operation, ending in NULL. */
extern const char *const operation_names[];

/* The keys of a line, of a reply and of the setup. */
extern const Definition message_keys[], reply_keys[];
extern const Setting setup_settings[];

/* A line from the caller. With an action it is an experience; with measurements alone, an
 * observation. */
typedef struct {
    Span setup, measurements; /* JSON objects */
    bool has_action;
    Action action;
    double reward, time_s; /* NAN if not given */
    int phase, operation;  /* -1 if not given */
    double tolerance;      /* of the operation */
    bool done;
} Message;

#define EMPTY_MESSAGE                                                                              \
    ((Message){.reward = NAN, .time_s = NAN, .phase = -1, .operation = -1, .tolerance = 0.1})

/* The message points into `line`. */
bool message_parse(Span line, Message *message, Error *error);

/* Whether the parts of a message are valid, and fit together. */
bool message_check(const Message *message, Error *error);
void message_write(const Message *message, Text *json);

/* A line from the engine. */
typedef struct {
    bool has_action; /* false until there is an observation */
    Action action;
    int legal_count;
    Action legal[ENGINE_MOST_ACTIONS];
    double next_decision_s; /* INFINITY if the interval decides */
    EngineSize size;
    int64_t splits_by_metric[METRIC_LIST_MOST];
} Reply;

/* A reply that reports an error is one. Unknown keys are the engine's own business. */
bool reply_read(Span line, const MetricList *metrics, Reply *reply, Error *error);
void reply_write(const Reply *reply, const MetricList *metrics, Text *json);
void reply_write_error(const Error *error, Text *json);

/* The object `setup`. `params`, which is a map, may be NULL. An unknown key is only a warning, so
 * that a newer caller can drive an older engine. */
bool setup_read(Reader *reader, Span json, EngineSetup *setup, const Node **params);
void setup_write(const EngineSetup *setup, const Node *params, Text *json);
