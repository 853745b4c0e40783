#include "cli/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const Command *const commands[] = {&calc_command, &lines_command, &ndvi_command, &stats_command, NULL};

static void print_overview(FILE *file)
{
    fputs("Usage: phorus COMMAND [ARGUMENT]...\n\n", file);
    for (const Command *const *command = commands; *command; command++)
        fprintf(file, "  %-8s%s\n", (*command)->name, (*command)->summary);
    fputs("\nphorus COMMAND --help describes a command. Under mpirun, every command runs distributed.\n",
          file);
}

static int run_command(const Command *command, int count, char **words)
{
    Arguments arguments;
    int status = arguments_read(command, count, words, &arguments) ? EXIT_SUCCESS : EXIT_USAGE;
    if (!status && arguments.help)
        print_help(command);
    else if (!status)
        status = command->run(&arguments);
    arguments_free(&arguments);
    return status;
}

static int run(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--version") == 0) {
        printf("phorus %s\n", ph_version());
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    for (const Command *const *command = commands; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return run_command(*command, argc - 2, argv + 2);
    if (*name)
        fprintf(stderr, "phorus: there is no command \"%s\" (see phorus --help)\n", name);
    else
        print_overview(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    /* Before the arguments are read, so that only one rank speaks. */
    int status = ph_init(&argc, &argv) ? EXIT_FAILURE : run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "phorus: cannot write to standard output: %s\n", strerror(errno));
        status = EXIT_FAILURE;
    }
    return ph_finalize() ? EXIT_FAILURE : status;
}
