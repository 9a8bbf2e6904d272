#include "cli/help.h"

#include <string.h>

enum { HELP_COLUMN = 28, LINE_WIDTH = 100 };

// Prints words from HELP_COLUMN on, breaking lines between them.
static void print_wrapped(int *column, const char *text) {
    while (*(text += strspn(text, " "))) {
        const int length = (int)strcspn(text, " ");
        if (*column + 1 + length > LINE_WIDTH) *column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
        *column += printf(" %.*s", length, text);
        text += length;
    }
}

static void print_option(const Option *option) {
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    column += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
    if (column < HELP_COLUMN - 1) column += printf("%*s", HELP_COLUMN - 1 - column, "");
    print_wrapped(&column, option->help);
    char word[LINE_WIDTH];
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        snprintf(word, sizeof word, "%s%s%s", choice == option->choices ? "(" : "", *choice,
                 choice[1] ? "," : ")");
        print_wrapped(&column, word);
    }
    if (option->initial) {
        snprintf(word, sizeof word, "[%s]", option->initial);
        print_wrapped(&column, word);
    }
    putchar('\n');
}

void help_print_command(const Command *command) {
    printf("usage: wgan_dist %s %s\n\n%s\n", command->name, command->usage, command->summary);
    for (const OptionSet *set = command->options; set->group; set++) {
        printf("\n%s:\n", set->group->title);
        for (const Option *option = set->group->options; option->name; option++)
            print_option(option);
    }
    if (command->reads_config)
        puts("\n--config FILE reads these as 'key = value' lines; the command line overrides it.\n"
             "Defaults are in brackets. The others are tuned to the loss and the data, and a run\n"
             "records them in its config.ini.");
}

void help_print_overview(const Command *const *commands) {
    puts(
        "wgan_dist trains Wasserstein GANs across MPI ranks.\n\n"
        "usage: [mpirun -np N] wgan_dist [COMMAND] [options]     (the default command is train)\n");
    for (; *commands; commands++)
        printf("  %-10s%s\n", (*commands)->name, (*commands)->summary);
    puts("\n'wgan_dist COMMAND --help' lists a command's options, and --version the libraries.");
}
