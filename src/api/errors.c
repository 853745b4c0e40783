#include "api/errors.h"

#include "core/memory.h"

#include <stdio.h>
#include <string.h>

struct Error {
    int64_t references;
    char *text;
    Error *previous, *next; /* in the ring of unread errors, which holds them */
};

static Error unread = {.previous = &unread, .next = &unread};

Error *error_new(const char *operation, const char *message)
{
    Error *error = NEW(Error, 1);
    error->references = 1;
    error->text = string_format("%s: %s", operation, message);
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
    /* A loop may make the same mistake thousands of times. */
    Error *shown[10];
    int count = 0;
    bool more = false;
    while (unread.next != &unread) {
        Error *error = error_hold(unread.next);
        error_read(error);
        bool repeated = false;
        for (int i = 0; i < count; i++)
            repeated = repeated || strcmp(shown[i]->text, error->text) == 0;
        more = more || (!repeated && count == COUNT_OF(shown));
        if (!repeated && !more)
            shown[count++] = error;
        else
            error_release(error);
    }
    for (int i = 0; i < count; i++) {
        fprintf(stderr, "phorus: %s\n", shown[i]->text);
        error_release(shown[i]);
    }
    if (more)
        fputs("phorus: and further errors\n", stderr);
    return count > 0;
}
