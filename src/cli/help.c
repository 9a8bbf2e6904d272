#include "cli/help.h"

#include <string.h>

enum { HELP_COLUMN = 28, LINE_WIDTH = 100 };

const char help_usage[] = "[mpirun -np N] wgan_dist [COMMAND] [options]";
const char help_config_note[] =
    "--config FILE reads options as 'key = value' lines; the command line overrides it. Options "
    "without a default in brackets are tuned to the loss and the data, and a run records them in "
    "its config.ini.";

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

OptionHelp help_of_option(const Option *option) {
    OptionHelp help = {0};
    if (option->letter) APPEND(help.term, "-%c, ", option->letter);
    APPEND(help.term, "--%s", option->name);
    if (option->value_name) APPEND(help.term, " %s", option->value_name);
    APPEND(help.meaning, "%s", option->help);
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        APPEND(help.meaning, " %s%s%s", choice == option->choices ? "(" : "", *choice,
               choice[1] ? "," : ")");
    if (option->initial) APPEND(help.meaning, " [%s]", option->initial);
    return help;
}

// Continues a line that has reached `column`, and breaks it between words.
static void print_wrapped(const char *text, int column, int indent) {
    while (*(text += strspn(text, " "))) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = column > 0 ? 1 : 0;
        if (column < indent) gap = indent - column;
        column += printf("%*s%.*s", gap, "", length, text);
        text += length;
    }
    putchar('\n');
}

void help_print_command(const Command *command) {
    printf("usage: wgan_dist %s %s\n\n%s\n", command->name, command->usage, command->summary);
    for (const OptionSet *set = command->options; set->group; set++) {
        printf("\n%s:\n", set->group->title);
        for (const Option *option = set->group->options; option->name; option++) {
            const OptionHelp help = help_of_option(option);
            print_wrapped(help.meaning, printf("  %s", help.term), HELP_COLUMN);
        }
    }
    if (!command->reads_config) return;
    putchar('\n');
    print_wrapped(help_config_note, 0, 0);
}

void help_print_overview(const Command *const *commands) {
    printf("wgan_dist trains Wasserstein GANs across MPI ranks.\n\n"
           "usage: %s     (the default command is train)\n\n",
           help_usage);
    for (; *commands; commands++)
        printf("  %-10s%s\n", (*commands)->name, (*commands)->summary);
    puts("\n'wgan_dist COMMAND --help' lists a command's options, and --version the libraries.\n"
         "'wgan_dist help --man' and 'wgan_dist help --markdown' write the whole reference.");
}
