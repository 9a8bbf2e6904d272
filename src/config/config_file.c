// The format is parsed here because INI libraries cut lines at 200 bytes, shorter than many paths.
#include "config/config_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text_file.h"

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]);)
        text[--end] = '\0';
    return text;
}

// A quoted value runs to the last such quote; a bare one to a # or ; that follows a space.
static char *bare_value(char *text) {
    text = trim(text);
    char *closing = *text == '"' || *text == '\'' ? strrchr(text + 1, *text) : NULL;
    if (closing) {
        *closing = '\0';
        return text + 1;
    }
    for (char *c = text; *c; c++)
        if ((*c == '#' || *c == ';') && (c == text || isspace((unsigned char)c[-1]))) *c = '\0';
    return trim(text);
}

static char *option_name(char *key) {
    key = trim(key);
    key += strspn(key, "-");
    for (char *c = key; *c; c++)
        *c = *c == '_' ? '-' : (char)tolower((unsigned char)*c);
    return key;
}

static Status refuse_change(Pool *pool, const OptionSet *set, const Option *option,
                            const char *value) {
    const OptionSet only[] = {*set, {0}};
    const char *chosen, *recorded;
    TRY(option_format(pool, &chosen, set, option));
    TRY(options_set(pool, only, option->name, value));
    TRY(option_format(pool, &recorded, set, option));
    if (strcmp(chosen, recorded) == 0) return OK;
    return FAIL_USAGE("--%s is %s in this run and cannot change to %s", option->name,
                      *recorded ? recorded : "unset", *chosen ? chosen : "unset");
}

// `earlier` holds each set's mask from before this text, so that a later line overrides an earlier.
static Status apply_line(Pool *pool, const OptionSet *sets, const OptionMask *earlier, char *line,
                         Precedence precedence) {
    if (strchr("#;[", *line)) return OK; // a comment, a [section] or the end
    char *equals = strchr(line, '=');
    if (!equals) return FAIL_USAGE("expected 'key = value', not '%.60s'", line);
    *equals = '\0';
    const char *name = option_name(line), *value = bare_value(equals + 1);
    const Option *option;
    const OptionSet *set;
    TRY(options_find(&option, &set, sets, name));
    const OptionMask bit = (OptionMask)1 << (option - set->group->options);
    const bool was_chosen = earlier[set - sets] & bit;
    if (!was_chosen) return options_set(pool, sets, name, value);
    return precedence == REFUSE_CHANGES && option->fixed ? refuse_change(pool, set, option, value)
                                                         : OK;
}

Status config_apply(Pool *pool, const OptionSet *sets, const char *text, const char *origin,
                    Precedence precedence) {
    SCOPED_POOL(scratch);
    size_t set_count = 0;
    while (sets[set_count].group)
        set_count++;
    OptionMask *earlier;
    TRY(POOL_ALLOC(&scratch, &earlier, set_count));
    for (size_t i = 0; i < set_count; i++)
        earlier[i] = *(OptionMask *)sets[i].values;

    const char *copy;
    TRY(pool_format(&scratch, &copy, "%s", text));
    char *rest = (char *)copy;
    for (int number = 1; rest; number++) {
        const Status status =
            apply_line(pool, sets, earlier, trim(strsep(&rest, "\n")), precedence);
        TRY(precedence == REFUSE_CHANGES ? status_in(status, "%s", origin)
                                         : status_in(status, "%s, line %d", origin, number));
    }
    return OK;
}

Status config_read(Pool *pool, const OptionSet *sets, const char *path) {
    SCOPED_POOL(scratch);
    const char *text;
    TRY(text_file_read(&scratch, &text, path));
    return config_apply(pool, sets, text, path, KEEP_CHOSEN);
}

static bool needs_quotes(const char *value) {
    return *value && (strpbrk(value, "#;\"'") || isspace((unsigned char)*value) ||
                      isspace((unsigned char)value[strlen(value) - 1]));
}

Status config_format(Pool *pool, const char **text, const OptionSet *sets) {
    SCOPED_POOL(scratch);
    const char *lines = "", *value;
    for (const OptionSet *set = sets; set->group; set++) {
        TRY(pool_format(&scratch, &lines, "%s%s# %s\n", lines, *lines ? "\n" : "",
                        set->group->title));
        for (const Option *option = set->group->options; option->name; option++) {
            TRY(option_format(&scratch, &value, set, option));
            const char *quote = needs_quotes(value) ? "\"" : "";
            TRY(pool_format(&scratch, &lines, "%s%s =%s%s%s%s\n", lines, option->name,
                            *value ? " " : "", quote, value, quote));
        }
    }
    return pool_format(pool, text, "%s", lines);
}
