/* What a command is. A new one is a file that defines a Command, and a line in commands.c. Its
 * parsing and its --help come from the declaration. */
#pragma once

#include "base/names.h"
#include "base/settings.h"
#include "sim/report/format.h"

typedef enum {
    STATUS_OK,
    STATUS_FAILED,    /* a check or a run */
    STATUS_BAD_INPUT, /* or bad usage */
    STATUS_UNDECIDED, /* a check, for want of replications */
} Status;

typedef struct {
    const char *name; /* without its dashes; NULL ends a list */
    char letter;
    const char *value; /* what --help calls its value; NULL for a switch */
    const char *meaning;
    const char *const *choices; /* format_names, for the option whose value goes to Call.format */
    bool optional;              /* it takes the next word only if that is one of `choices` */
} Option;

#define FORMAT_OPTION                                                                              \
    {                                                                                              \
        "format", 0, "FORMAT", "text (the default), csv, json, markdown or latex", format_names    \
    }

typedef struct {
    const char *name;
    const char *value; /* "" for a switch */
} GivenOption;

/* One use of a command, and what it needs for reading input. All of it is freed afterwards. */
typedef struct {
    char *const *operands;
    int operand_count;
    ARRAY(GivenOption) options; /* in the order given */
    Format format;              /* from FORMAT_OPTION */
    Reader reader;              /* with an arena, inputs, an error, and warnings to stderr */
} Call;

typedef struct {
    const char *name;
    const char *operands; /* as --help shows them */
    int least_operands, most_operands;
    const char *summary; /* one line, with its full stop */
    const char *details; /* further paragraphs for --help, or NULL */
    const Option *options;

    /* Leaves call->reader.error set to have it printed. */
    Status (*perform)(Call *call);
} Command;

/* Ending in NULL. */
extern const Command *const commands[];

/* As help shows them: "tirasim run STUDY [OPTIONS]" and "-o, --output DB". */
const char *command_usage(const Command *command, Arena *arena);
const char *option_form(const Option *option, Arena *arena);

/* The whole program: picks the command from `available`, parses and performs it. */
Status command_main(const Command *const *available, int argc, char **argv);

/* Sets the message, and returns STATUS_BAD_INPUT. */
#define call_refuse(call, ...)                                                                     \
    (error_set((call)->reader.error, (Origin){0}, __VA_ARGS__), STATUS_BAD_INPUT)

/* The last value given for an option, or NULL. */
const char *call_option(const Call *call, const char *name);

/* Every value given for an option. */
Words call_words(Call *call, const char *name);

/* Reads an option, if it was given, as the setting of the same name declares. */
bool call_read_option(Call *call, const Setting *setting, void *field);

/* The number of threads: that of `--jobs`, or else `usual`. */
bool call_read_jobs(Call *call, int usual, int *threads);

/* Whether a file is named as a study is, for a message that guesses what the user meant. */
bool is_study_name(const char *path);

/* Words, or the operands, as a study would list its files. */
const Node *call_word_list(Call *call, Words words);
const Node *call_operand_list(Call *call);

/* The document, which may be NULL, with every `--set KEY=VALUE` applied. NULL on an error. */
const Node *call_apply_sets(Call *call, const Node *document);

/* A study's `load` block for a `trace`, with every `--set` applied. A key may be written as it is
 * for `run`, after "load.". NULL on an error. */
const Node *call_load_block(Call *call, const Node *trace);

/* If the error asks for a key to be set, adds how to do that without a study. Returns false. */
bool call_explain_set(Call *call);
