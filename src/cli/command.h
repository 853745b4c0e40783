/* The tool's commands, and how their arguments are described and read. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "core/json.h"

#include <phorus/phorus.h>

enum { EXIT_USAGE = 2, MAX_OPTIONS = 16, MAX_OPERANDS = 2 };

typedef struct {
    const char *name;
    const char *value; /* how the help shows it */
    const char *help;
} Option;

typedef struct Command Command;

typedef struct {
    const Command *command;
    const char *operands[MAX_OPERANDS];
    const char *values[MAX_OPTIONS]; /* in the order of the command's options; NULL if not given */
    bool json, help;
} Arguments;

struct Command {
    const char *name, *summary, *example;
    const char *operands[MAX_OPERANDS];
    Option options[MAX_OPTIONS];

    /* Returns the exit status. Errors of the library are left unread, for ph_finalize to print. */
    int (*run)(const Arguments *arguments);
};

extern const Command lines_command, stats_command;

/* Those that return bool print a message and return false for wrong usage. */
bool arguments_read(const Command *command, int count, char **words, Arguments *arguments);
void print_help(const Command *command);
bool usage_error(const Command *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* These leave *result alone if the option was not given. */
bool option_count(const Arguments *arguments, int option, int64_t *result);
bool option_positive(const Arguments *arguments, int option, double *result);

/* The position of the value among the option's choices, which its help shows as a|b|c. */
bool option_choice(const Arguments *arguments, int option, int *result);

/* Returns the exit status. */
int print_json(Json *object);

#endif
