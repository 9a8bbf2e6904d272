#include "cli/arguments.h"

#include <string.h>

#include "config/config_file.h"

typedef struct {
    char **next, **end;
} Words;

static Status find_by_letter(const char **name, const OptionSet *sets, const char *word) {
    for (const OptionSet *set = sets; set->group; set++)
        for (const Option *option = set->group->options; option->name; option++)
            if (option->letter == word[1] && !word[2]) {
                *name = option->name;
                return OK;
            }
    return FAIL_USAGE(
        "unknown option %s; long options start with two dashes, and --help lists them", word);
}

// Takes `--name value`, `--name=value`, `-n value` or `--flag`.
static Status parse_option(Pool *pool, const char **config, const Command *command, Words *words) {
    const char *word = *words->next++, *name;
    const char *equals = strchr(word, '=');
    if (word[1] == '-')
        TRY(pool_format(pool, &name, "%.*s", (int)strcspn(word + 2, "="), word + 2));
    else
        TRY(find_by_letter(&name, command->options, word));

    const bool is_config = command->reads_config && strcmp(name, "config") == 0;
    const Option *option = NULL;
    if (!is_config) TRY(options_find(&option, NULL, command->options, name));
    const char *value;
    if (equals)
        value = equals + 1;
    else if (option && option->type == OPTION_FLAG)
        value = "yes";
    else if (words->next != words->end && strncmp(*words->next, "--", 2) != 0)
        value = *words->next++;
    else
        return FAIL_USAGE("%s needs a value", word);
    if (!is_config) return options_set(pool, command->options, name, value);
    if (*config) return FAIL_USAGE("--config may be given only once");
    *config = value;
    return OK;
}

Status arguments_parse(Pool *pool, Operands *operands, const Command *command, char **words,
                       size_t count) {
    const char **plain, *config = NULL;
    TRY(POOL_ALLOC(pool, &plain, count + 1));
    *operands = (Operands){.words = plain};
    TRY(options_reset(pool, command->options));
    for (Words rest = {words, words + count}; rest.next < rest.end;) {
        if ((*rest.next)[0] == '-' && (*rest.next)[1])
            TRY(parse_option(pool, &config, command, &rest));
        else
            plain[operands->count++] = *rest.next++;
    }
    if (operands->count > command->most_operands)
        return FAIL_USAGE("unexpected '%s' (put a pattern in quotes); usage: wgan_dist %s %s",
                          plain[command->most_operands], command->name, command->usage);
    if (operands->count < command->fewest_operands)
        return FAIL_USAGE("usage: wgan_dist %s %s", command->name, command->usage);
    return config ? config_read(pool, command->options, config) : OK;
}
