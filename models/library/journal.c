#include "models/library/journal.h"

#include "models/library/log_file.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#define NOTE_KEY "tirasim"

struct Journal {
    LogFile file, pending;
    const Warnings *warnings;
    bool lacks_newline; /* at the end of the file */
    Text current;       /* the observation, as it was written */
    Text waiting;       /* the pending messages, each followed by ", " */
    Text line;          /* the last one written */
};

Journal *journal_open(const char *path, const Warnings *warnings, Error *error)
{
    Journal *journal = NEW(Journal);
    journal->warnings = warnings;
    journal->pending.descriptor = -1;
    text_printf(&journal->line, "%s.pending", path);
    bool ok = log_file_open(&journal->file, path, true, error);
    if (ok && flock(journal->file.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        ok = fail_at(error, (Origin){path}, "another engine is appending to it");
    if (ok && log_file_open(&journal->pending, journal->line.bytes, false, error))
        return journal;
    journal_close(journal);
    return NULL;
}

void journal_close(Journal *journal)
{
    if (!journal)
        return;
    if (journal->pending.descriptor >= 0 && lseek(journal->pending.descriptor, 0, SEEK_END) == 0)
        unlink(journal->pending.path);
    log_file_close(&journal->pending);
    log_file_close(&journal->file);
    text_free(&journal->current);
    text_free(&journal->waiting);
    text_free(&journal->line);
    free(journal);
}

/* Writing */

static void replace(Text *text, Span content)
{
    text_clear(text);
    text_append(text, content.bytes, content.length);
}

/* The first line of the pending file ties it to one length of the training file. */
static void add_pending_heading(const Journal *journal, Text *text)
{
    text_printf(text, "{\"after_byte\": %jd}\n", (intmax_t)journal->file.size);
}

/* The current observation, up to where its note begins. */
static void add_observation_for_note(const Journal *journal, Text *line)
{
    Span members = span_trimmed((Span){journal->current.bytes, journal->current.length - 1});
    text_append(line, members.bytes, members.length);
    text_add(line, members.length > 1 ? ", \"" NOTE_KEY "\": " : "\"" NOTE_KEY "\": ");
}

static void add_experience(const Journal *journal, const Message *message, Text *line)
{
    text_add(line, journal->lacks_newline ? "\n[" : "[");
    add_observation_for_note(journal, line);
    text_add(line, "[");
    text_add(line, text_string(&journal->waiting));
    Message rest = *message;
    rest.measurements = (Span){0};
    rest.has_action = false;
    message_write(&rest, line);
    text_add(line, "]}, ");
    action_write(message->action, line);
    text_add(line, ", ");
    text_append(line, message->measurements.bytes, message->measurements.length);
    text_add(line, "]\n");
}

static LogFile *file_for(Journal *journal, const Message *message)
{
    return message->has_action ? &journal->file : &journal->pending;
}

bool journal_write(Journal *journal, const Message *message, Error *error)
{
    Text *line = &journal->line;
    text_clear(line);
    if (message->has_action) {
        add_experience(journal, message, line);
    } else {
        if (journal->pending.size == 0)
            add_pending_heading(journal, line);
        message_write(message, line);
        text_add(line, "\n");
    }
    return log_file_append(file_for(journal, message), span_of(line), error);
}

static void remember(Journal *journal, const Message *message)
{
    if (message->measurements.length > 0)
        replace(&journal->current, message->measurements);
    if (message->has_action) {
        text_clear(&journal->waiting);
    } else {
        message_write(message, &journal->waiting);
        text_add(&journal->waiting, ", ");
    }
}

void journal_commit(Journal *journal, const Message *message)
{
    remember(journal, message);
    if (message->has_action) {
        journal->lacks_newline = false;
        log_file_cut(&journal->pending, 0);
    }
}

void journal_take_back(Journal *journal, const Message *message)
{
    LogFile *file = file_for(journal, message);
    log_file_cut(file, file->size - (off_t)journal->line.length);
}

/* Reading takes two passes, since the engine cannot start before the last setup is known. */

typedef struct {
    Journal *journal;
    Span content, pending;
    Span setup;       /* the last one met */
    long last_line;   /* the number of the last one without a note */
    Decider *decider; /* NULL in the first pass */
    Text expected;    /* how a line starts if it joins up with the one before */
} Replay;

/* What the engine refuses is skipped: the model may have been changed since. */
static bool replay_message(Replay *replay, const Message *message, Error *error)
{
    Decider *decider = replay->decider;
    if (message->setup.length > 0)
        replay->setup = message->setup;
    if (!decider)
        return true;
    Step step;
    if (!decider_prepare(decider, message, &step, error))
        return false;
    bool taken = decider_apply(decider, &step, error);
    if (message->has_action)
        ++*(taken ? &decider->training.learnt : &decider->training.skipped);
    remember(replay->journal, message);
    return true;
}

static Span find_note(Span observation)
{
    Span note = {0};
    Cursor cursor;
    cursor_start(&cursor, observation);
    for (cursor_enter(&cursor, '{'); cursor_next_member(&cursor);) {
        bool is_note = same_text(cursor.word, NOTE_KEY);
        Span value = cursor_skip(&cursor);
        note = is_note ? value : note;
    }
    return note;
}

/* Lines need not join up: someone may have taken some out. */
static bool join_up(Replay *replay, Span before, Span note, Error *error)
{
    if (!replay->decider)
        return true;
    text_clear(&replay->expected);
    if (replay->journal->current.length > 0)
        add_observation_for_note(replay->journal, &replay->expected);
    if (span_equal(span_of(&replay->expected),
                   (Span){before.bytes, (size_t)(note.bytes - before.bytes)}))
        return true;
    Message observation = EMPTY_MESSAGE;
    observation.measurements = before;
    return replay_message(replay, &observation, error);
}

static bool replay_noted_line(Replay *replay, const TrainingLine *line, Span note, Error *error)
{
    Message message = EMPTY_MESSAGE;
    Cursor cursor;
    cursor_start(&cursor, note);
    cursor_enter(&cursor, '[');
    for (bool more = cursor_next_item(&cursor); more;) {
        Span item = cursor_skip(&cursor);
        more = cursor_next_item(&cursor);
        if (!message_parse(item, &message, error) ||
            (more && !replay_message(replay, &message, error)))
            return false;
    }
    message.has_action = true;
    message.action = line->action;
    message.measurements = line->after;
    return cursor_finish(&cursor, error) && join_up(replay, line->before, note, error) &&
           replay_message(replay, &message, error);
}

static bool replay_line(void *context, const TrainingLine *line, Error *error)
{
    Replay *replay = context;
    Decider *decider = replay->decider;
    Span note = find_note(line->before);
    if (note.length > 0)
        return replay_noted_line(replay, line, note, error);
    if (!decider) {
        replay->last_line = line->number;
        return true;
    }
    if (!decider->agent.type->learn) {
        decider->training.skipped++;
        return true;
    }
    int64_t learnt = decider->training.learnt;
    if (!decider_recall(decider, line, replay->last_line + 1 - line->number, error))
        return false;
    replace(&replay->journal->current,
            decider->training.learnt > learnt ? line->after : line->before);
    return true;
}

static bool replay_all(Replay *replay, Error *error)
{
    Journal *journal = replay->journal;
    if (!training_visit(replay->content, journal->file.path, replay_line, replay, error))
        return false;
    Origin origin = {journal->pending.path, 2};
    for (Span rest = replay->pending; rest.length > 0; origin.line++) {
        Message message;
        if (!message_parse(span_take_line(&rest), &message, error) ||
            !replay_message(replay, &message, error))
            return fail_at(error, origin, "%s", error->message);
    }
    return true;
}

static bool read_experiences(Journal *journal, Text *text, Span *content, Error *error)
{
    Origin origin = {journal->file.path};
    if (!log_file_read(&journal->file, text, error))
        return false;
    if (strncmp(text_string(text), "\x1F\x8B", 2) == 0)
        return fail_at(error, origin, "cannot append to a compressed file; gunzip it first");
    *content = (Span){text->bytes, training_intact_length(span_of(text))};
    if (content->length < text->length)
        warn_at(journal->warnings, origin, "the last line is cut short; left out");
    log_file_keep(&journal->file, (off_t)content->length);
    journal->lacks_newline = content->length > 0 && text->bytes[content->length - 1] != '\n';
    return true;
}

static bool read_pending(Journal *journal, Text *text, Span *messages, Error *error)
{
    if (!log_file_read(&journal->pending, text, error))
        return false;
    size_t length = text->length;
    while (length > 0 && text->bytes[length - 1] != '\n')
        length--;
    Text *heading = &journal->line;
    text_clear(heading);
    add_pending_heading(journal, heading);
    bool fits = length > 0 && strncmp(text->bytes, heading->bytes, heading->length) == 0;
    if (fits)
        *messages = (Span){text->bytes + heading->length, length - heading->length};
    else if (length > 0)
        warn_at(journal->warnings, (Origin){journal->pending.path},
                "left out, since the training file has changed");
    log_file_keep(&journal->pending, fits ? (off_t)length : 0);
    return true;
}

static bool rebuild(Replay *replay, const ModelSource *model, Text *setup, Error *error)
{
    if (!replay_all(replay, error))
        return false;
    if (setup->length == 0)
        replace(setup, replay->setup);
    if (!(replay->decider = decider_create(model, span_of(setup), error)))
        return false;
    Journal *journal = replay->journal;
    Text former[] = {journal->current, journal->waiting}; /* the former decider may have to go on */
    journal->current = journal->waiting = (Text){0};
    bool ok = replay_all(replay, error);
    text_free(ok ? &former[0] : &journal->current);
    text_free(ok ? &former[1] : &journal->waiting);
    if (!ok) {
        journal->current = former[0];
        journal->waiting = former[1];
    }
    return ok;
}

Decider *journal_replay(Journal *journal, const ModelSource *model, Text *setup, Error *error)
{
    Replay replay = {journal};
    Text content = {0}, pending = {0};
    bool ok = read_experiences(journal, &content, &replay.content, error) &&
              read_pending(journal, &pending, &replay.pending, error) &&
              rebuild(&replay, model, setup, error);
    text_free(&content);
    text_free(&pending);
    text_free(&replay.expected);
    if (ok)
        return replay.decider;
    decider_destroy(replay.decider);
    return NULL;
}
