#include "cli/command.h"

#include "core/choice.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool usage_error(const Command *command, const char *format, ...)
{
    va_list details;
    va_start(details, format);
    fprintf(stderr, "phorus %s: ", command->name);
    vfprintf(stderr, format, details);
    fprintf(stderr, " (see phorus %s --help)\n", command->name);
    va_end(details);
    return false;
}

void print_help(const Command *command)
{
    printf("Usage: phorus %s", command->name);
    for (int i = 0; i < MAX_OPERANDS && command->operands[i]; i++)
        printf(" %s", command->operands[i]);
    printf(" [OPTION]...\n%s\n\n", command->summary);
    for (const Option *option = command->options; option->name; option++) {
        int width = printf("  --%s %s", option->name, option->value);
        printf("%*s%s\n", width < 32 ? 32 - width : 1, "", option->help);
    }
    printf("  %-30s%s\n\nExample:\n  %s\n", "--json", "print the results as one JSON object",
           command->example);
}

/* Reads --name VALUE or --name=VALUE, and moves *at past it. */
static bool read_option(int count, char **words, int *at, Arguments *arguments)
{
    const Command *command = arguments->command;
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    for (int i = 0; word[1] == '-' && command->options[i].name; i++) {
        const Option *option = &command->options[i];
        if (strlen(option->name) != length - 2 || strncmp(word + 2, option->name, length - 2) != 0)
            continue;
        if (!word[length] && *at + 1 == count)
            return usage_error(command, "%s needs a value: %s", word, option->value);
        arguments->values[i] = word[length] ? word + length + 1 : words[++*at];
        return true;
    }
    return usage_error(command, "there is no option %.*s", (int)length, word);
}

bool arguments_read(const Command *command, int count, char **words, Arguments *arguments)
{
    *arguments = (Arguments){.command = command};
    int operands = 0;
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        const char *word = words[at];
        if (options_ended || word[0] != '-' || !word[1]) {
            if (operands == MAX_OPERANDS || !command->operands[operands])
                return usage_error(command, "unexpected argument \"%s\"", word);
            arguments->operands[operands++] = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--json") == 0) {
            arguments->json = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            return arguments->help = true;
        } else if (!read_option(count, words, &at, arguments)) {
            return false;
        }
    }
    return operands == MAX_OPERANDS || !command->operands[operands] ||
           usage_error(command, "%s is missing", command->operands[operands]);
}

static bool wrong_value(const Arguments *arguments, int option, const char *expected)
{
    return usage_error(arguments->command, "--%s is \"%s\", but must be %s",
                       arguments->command->options[option].name, arguments->values[option], expected);
}

bool option_count(const Arguments *arguments, int option, int64_t *result)
{
    const char *text = arguments->values[option];
    char *end = NULL;
    if (!text)
        return true;
    errno = 0;
    *result = strtoll(text, &end, 10);
    return (!*end && !errno && *result >= 1) || wrong_value(arguments, option, "a whole number from 1");
}

bool option_positive(const Arguments *arguments, int option, double *result)
{
    const char *text = arguments->values[option];
    char *end = NULL;
    if (!text)
        return true;
    *result = strtod(text, &end);
    return (!*end && *result > 0 && isfinite(*result)) || wrong_value(arguments, option, "a number above 0");
}

bool option_choice(const Arguments *arguments, int option, int *result)
{
    const char *text = arguments->values[option];
    const char *choices = arguments->command->options[option].value;
    return !text || choice_find(choices, text, result) || wrong_value(arguments, option, choices);
}

int print_json(Json *object)
{
    return json_print(object, stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
