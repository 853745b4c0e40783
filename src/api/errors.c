#include "api/errors.h"

#include "core/memory.h"

#include <stdio.h>
#include <string.h>

struct Error {
    int64_t references;
    char *text;
    const char *cause;      /* the text after the operation's name */
    Error *previous, *next; /* in the ring of unread errors, which holds them */
};

static Error unread = {.previous = &unread, .next = &unread};

Error *error_new(const char *operation, const char *message)
{
    Error *error = NEW(Error, 1);
    error->references = 1;
    error->text = string_format("%s: %s", operation, message);
    error->cause = error->text + strlen(operation);
    error_mark_unread(error);
    return error;
}

Error *error_hold(Error *error)
{
    if (error)
        error->references++;
    return error;
}

void error_release(Error *error)
{
    if (!error || --error->references > 0)
        return;
    free(error->text);
    free(error);
}

void error_mark_unread(Error *error)
{
    if (error->next)
        return;
    error->previous = unread.previous;
    error->next = &unread;
    error->previous->next = unread.previous = error_hold(error);
}

const char *error_read(Error *error)
{
    if (error->next) {
        error->previous->next = error->next;
        error->next->previous = error->previous;
        error->previous = error->next = NULL;
        error->references--; /* the caller holds it too */
    }
    return error->text;
}

bool errors_report_unread(void)
{
    /* One cause may fail several calls, or thousands in a loop. */
    const char *shown[10];
    int count = 0;
    for (const Error *error = unread.next; error != &unread && count <= COUNT_OF(shown);
         error = error->next) {
        bool repeated = false;
        for (int i = 0; i < count; i++)
            repeated = repeated || strcmp(shown[i], error->cause) == 0;
        if (repeated)
            continue;
        fprintf(stderr, "phorus: %s\n", count < COUNT_OF(shown) ? error->text : "and further errors");
        if (count < COUNT_OF(shown))
            shown[count] = error->cause;
        count++;
    }
    for (Error *error = unread.next, *next = NULL; error != &unread; error = next) {
        next = error->next;
        error->previous = error->next = NULL;
        error_release(error);
    }
    unread.previous = unread.next = &unread;
    return count > 0;
}
