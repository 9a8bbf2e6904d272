#include "config/option.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "base/suggest.h"

static OptionMask bit_of(const OptionSet *set, const Option *option) {
    return (OptionMask)1 << (option - set->group->options);
}

// A number followed by at most one of the letters in `units`, which multiplies it.
static bool parse_with_unit(double *value, const char *text, const char *units,
                            const double *factors) {
    char *end;
    *value = strtod(text, &end);
    if (end == text || !isfinite(*value)) return false;
    if (!*end) return true;
    const char *unit = strchr(units, tolower((unsigned char)*end));
    if (unit) *value *= factors[unit - units];
    return unit && (!end[1] || strcasecmp(end + 1, "b") == 0 || strcasecmp(end + 1, "ib") == 0);
}

static bool parse_seconds(double *seconds, const char *text) {
    unsigned days = 0, hours, minutes, rest;
    char extra;
    if (sscanf(text, "%u:%u:%u%c", &hours, &minutes, &rest, &extra) == 3 ||
        sscanf(text, "%u-%u:%u:%u%c", &days, &hours, &minutes, &rest, &extra) == 4) {
        *seconds = 86400.0 * days + 3600.0 * hours + 60.0 * minutes + rest;
        return !strchr(text, '+') && text[0] != '-';
    }
    return parse_with_unit(seconds, text, "smhd", (const double[]){1, 60, 3600, 86400});
}

// Also takes a whole number written as 1e6.
static bool parse_integer(int64_t *value, const char *text) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end != text && !*end) return errno == 0;
    double real;
    const double largest_exact = 0x1p53;
    if (!parse_with_unit(&real, text, "", NULL) || real != floor(real) ||
        fabs(real) > largest_exact)
        return false;
    *value = (int64_t)real;
    return true;
}

static Status check_range(const Option *option, const char *text, double value) {
    const bool has_max = option->max > option->min;
    if (value >= option->min && (!has_max || value <= option->max)) return OK;
    if (has_max)
        return FAIL_USAGE("--%s must be between %.10g and %.10g, not %s", option->name, option->min,
                          option->max, text);
    return FAIL_USAGE("--%s must be at least %g, not %s", option->name, option->min, text);
}

static Status store_number(void *field, const Option *option, const char *text) {
    static const double byte_units[] = {0x1p10, 0x1p20, 0x1p30, 0x1p40};
    const double most_bytes = 0x1p62; // safely inside an int64_t
    const char *expected = NULL;
    double value = 0;
    if (option->type == OPTION_INTEGER) {
        if (!parse_integer(field, text)) expected = "a whole number";
        value = (double)*(int64_t *)field;
    } else if (option->type == OPTION_BYTES) {
        if (parse_with_unit(&value, text, "kmgt", byte_units) && fabs(value) < most_bytes)
            *(int64_t *)field = (int64_t)value;
        else
            expected = "a size such as 512M or 4G";
    } else {
        if (option->type == OPTION_SECONDS && !parse_seconds(&value, text))
            expected = "a time such as 90s, 30m, 12h or 01:30:00";
        if (option->type == OPTION_REAL && !parse_with_unit(&value, text, "", NULL))
            expected = "a number";
        *(double *)field = value;
    }
    if (expected) return FAIL_USAGE("--%s takes %s, not '%s'", option->name, expected, text);
    return check_range(option, text, value);
}

static Status store_choice(int *index, const char *name, const char *const *choices,
                           const char *text) {
    SCOPED_POOL(scratch);
    const char *list = choices[0];
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(choices[i], text) == 0) {
            *index = i;
            return OK;
        }
        if (i) TRY(pool_format(&scratch, &list, "%s, %s", list, choices[i]));
    }
    return FAIL_USAGE("--%s cannot be '%s'; choose from %s", name, text, list);
}

static Status store(Pool *pool, const OptionSet *set, const Option *option, const char *text) {
    static const char *const answers[] = {"no", "yes", "false", "true", "0", "1", NULL}; // in pairs
    void *field = option_field(set, option);
    int answer = 0;
    switch (option->type) {
    case OPTION_FLAG:
        TRY(store_choice(&answer, option->name, answers, text));
        *(bool *)field = answer % 2 == 1;
        return OK;
    case OPTION_CHOICE:
        return store_choice(field, option->name, option->choices, text);
    case OPTION_TEXT:
        *(const char **)field = NULL;
        if (strchr(text, '\n')) return FAIL_USAGE("--%s cannot hold a line break", option->name);
        return *text ? pool_format(pool, field, "%s", text) : OK;
    default:
        return store_number(field, option, text);
    }
}

Status options_reset(Pool *pool, const OptionSet *sets) {
    for (const OptionSet *set = sets; set->group; set++) {
        memset(set->values, 0, set->group->struct_bytes);
        for (const Option *option = set->group->options; option->name; option++)
            if (option->initial) TRY(store(pool, set, option, option->initial));
    }
    return OK;
}

Status options_find(const Option **option, const OptionSet **set, const OptionSet *sets,
                    const char *name) {
    Suggestion suggestion = {.typed = name};
    for (; sets->group; sets++)
        for (*option = sets->group->options; (*option)->name; ++*option) {
            if (set) *set = sets;
            if (strcmp((*option)->name, name) == 0) return OK;
            suggestion_consider(&suggestion, (*option)->name);
        }
    if (suggestion.nearest)
        return FAIL_USAGE("unknown option --%s; did you mean --%s?", name, suggestion.nearest);
    return FAIL_USAGE("unknown option --%s; --help lists the options", name);
}

Status options_set(Pool *pool, const OptionSet *sets, const char *name, const char *text) {
    const Option *option;
    const OptionSet *set;
    TRY(options_find(&option, &set, sets, name));
    if (option->is_list && *(OptionMask *)set->values & bit_of(set, option)) {
        const char *earlier;
        TRY(option_format(pool, &earlier, set, option));
        TRY(pool_format(pool, &text, "%s,%s", earlier, text));
    }
    *(OptionMask *)set->values |= bit_of(set, option);
    return store(pool, set, option, text);
}

bool options_chosen(const OptionSet *sets, const void *field) {
    for (const OptionSet *set = sets; set->group; set++)
        for (const Option *option = set->group->options; option->name; option++)
            if (option_field(set, option) == field)
                return *(OptionMask *)set->values & bit_of(set, option);
    return false;
}

Status option_format(Pool *pool, const char **text, const OptionSet *set, const Option *option) {
    const void *field = option_field(set, option);
    switch (option->type) {
    case OPTION_FLAG:
        *text = *(const bool *)field ? "yes" : "no";
        return OK;
    case OPTION_CHOICE:
        *text = option->choices[*(const int *)field];
        return OK;
    case OPTION_TEXT:
        *text = *(const char *const *)field ? *(const char *const *)field : "";
        return OK;
    case OPTION_INTEGER:
    case OPTION_BYTES:
        return pool_format(pool, text, "%" PRId64, *(const int64_t *)field);
    default: {
        const double value = *(const double *)field;
        TRY(pool_format(pool, text, "%.15g", value));
        return strtod(*text, NULL) == value ? OK : pool_format(pool, text, "%.17g", value);
    }
    }
}
