#include "cli/manual.h"

#include <ctype.h>
#include <string.h>

#include "cli/help.h"

typedef struct {
    const char *before, *after;
    const char *escaped; // the characters that need a backslash in between
} Markup;

typedef struct {
    const char *opening;
    Markup section, usage, paragraph, group, term, meaning;
} Style;

static const Style styles[] = {
    [MANUAL_ROFF] =
        {
            .opening = ".TH WGAN_DIST 1 \"\" \"wgan_dist " WGAN_VERSION "\"\n"
                       ".SH NAME\nwgan_dist \\- train Wasserstein GANs across MPI ranks\n",
            .section = {".SH ", "\n", "-\\"},
            .usage = {".nf\n\\fB", "\\fR\n.fi\n", "-\\"},
            .paragraph = {".PP\n\\&", "\n", "-\\"},
            .group = {".SS ", "\n", "-\\"},
            .term = {".TP\n\\fB", "\\fR\n", "-\\"},
            .meaning = {"\\&", "\n", "-\\"},
        },
    [MANUAL_MARKDOWN] =
        {
            .opening = "<!-- Written by `make docs/options.md` from the option tables. -->\n"
                       "# Commands and options\n",
            .section = {"\n## ", "\n", ""},
            .usage = {"\n```text\n", "\n```\n", ""},
            .paragraph = {"\n", "\n", "<*\\"},
            .group = {"\n### ", "\n\n| Name | Meaning |\n|---|---|\n", ""},
            .term = {"| `", "` | ", "|"},
            .meaning = {"", " |\n", "|<*\\"},
        },
};

typedef struct {
    const char *term, *meaning;
} Entry;

static const Entry operands[] = {
    {"DATA",
     "a built-in set (8gaussians, 25gaussians, swissroll, circle), a file, "
     "file.h5:/dataset, a quoted pattern such as 'sims/*.h5:/field', or a folder of images"},
    {"RUN", "a run folder, which stands for its newest checkpoint; where it is only read, one "
            "checkpoint file will do"},
    {0},
};

static const Entry exit_statuses[] = {
    {"0", "done"},
    {"75", "stopped early with a checkpoint; the same command continues the run"},
    {"2", "a wrong command line"},
    {"1", "any other failure"},
    {0},
};

enum { LONGEST_TEXT = 1024 };

static void print_marked(const Markup *markup, const char *text) {
    fputs(markup->before, stdout);
    for (; *text; text++) {
        if (strchr(markup->escaped, *text)) putchar('\\');
        putchar(*text);
    }
    fputs(markup->after, stdout);
}

static void print_entries(const Style *style, const char *title, const Entry *entries) {
    print_marked(&style->group, title);
    for (; entries->term; entries++) {
        print_marked(&style->term, entries->term);
        print_marked(&style->meaning, entries->meaning);
    }
}

static void print_group(const Style *style, const OptionGroup *group) {
    print_marked(&style->group, group->title);
    for (const Option *option = group->options; option->name; option++) {
        const OptionHelp help = help_of_option(option);
        print_marked(&style->term, help.term);
        print_marked(&style->meaning, help.meaning);
    }
}

static const Command *first_to_take(const Command *const *commands, const OptionGroup *group) {
    for (; *commands; commands++)
        for (const OptionSet *set = (*commands)->options; set->group; set++)
            if (set->group == group) return *commands;
    return NULL;
}

// A group that several commands take is listed under the first of them, and named by the others.
static void print_shared_groups(const Style *style, const Command *const *commands,
                                const Command *command) {
    char text[LONGEST_TEXT] = "";
    for (const OptionSet *set = command->options; set->group; set++) {
        const Command *first = first_to_take(commands, set->group);
        if (first == command) continue;
        const size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s %s (under %s)",
                 used ? "," : "It also takes these options:", set->group->title, first->name);
    }
    if (*text) print_marked(&style->paragraph, text);
}

static void print_command(const Style *style, const Command *const *commands,
                          const Command *command) {
    char text[LONGEST_TEXT];
    print_marked(&style->section, command->name);
    snprintf(text, sizeof text, "wgan_dist %s %s", command->name, command->usage);
    print_marked(&style->usage, text);
    snprintf(text, sizeof text, "%c%s.", toupper((unsigned char)command->summary[0]),
             command->summary + 1);
    print_marked(&style->paragraph, text);
    if (command->reads_config) print_marked(&style->paragraph, help_config_note);
    print_shared_groups(style, commands, command);
    for (const OptionSet *set = command->options; set->group; set++)
        if (first_to_take(commands, set->group) == command) print_group(style, set->group);
}

void manual_print(ManualFormat format, const Command *const *commands) {
    const Style *style = &styles[format];
    fputs(style->opening, stdout);
    print_marked(&style->section, "Synopsis");
    print_marked(&style->usage, help_usage);
    print_marked(&style->paragraph, "Every command runs alone or under mpirun or srun, and has "
                                    "--help. The default command is train. Defaults are in "
                                    "brackets. --version names the libraries in use.");
    print_entries(style, "Operands", operands);
    print_entries(style, "Exit status", exit_statuses);
    for (const Command *const *command = commands; *command; command++)
        print_command(style, commands, *command);
}
