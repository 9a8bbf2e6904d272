#include "cli/toy_names.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "data/formats/image_list.h"
#include "data/formats/toy.h"
#include "store/run_folder.h"

static const char toy_prefix[] = "builtin:";

// NULL if the command has no such option.
static const char **text_option(const OptionSet *sets, const char *name) {
    const Option *option;
    const OptionSet *set;
    return options_find(&option, &set, sets, name) == OK ? option_field(set, option) : NULL;
}

// A job that continues a run on a built-in set must not be upset by a file that appeared since.
static Status continues_toy_run(bool *answer, const OptionSet *sets, const char *name) {
    enum { LONGEST_LINE = 256 };
    const char **out = text_option(sets, "out");
    *answer = false;
    if (!out) return OK;
    SCOPED_POOL(scratch);
    const char *folder = *out, *path, *wanted;
    FILE *config;
    if (!folder) TRY(pool_format(&scratch, &folder, "runs/%s", name));
    if (!folder_holds_run(folder)) return OK;
    TRY(pool_format(&scratch, &path, "%s/" RUN_CONFIG, folder));
    TRY(pool_format(&scratch, &wanted, "data = %s\n", name));
    if (file_open(&scratch, &config, path, "re") != OK) return OK;
    for (char line[LONGEST_LINE]; !*answer && fgets(line, sizeof line, config);)
        *answer = strcmp(line, wanted) == 0;
    return OK;
}

static Status settle(Pool *pool, const char **text, const OptionSet *sets) {
    const char *name = *text;
    const size_t prefix_length = strlen(toy_prefix);
    if (strncmp(name, toy_prefix, prefix_length) == 0 && toy_exists(name + prefix_length)) {
        *text = name + prefix_length;
        return OK;
    }
    if (!toy_exists(name) || access(name, F_OK) != 0) return OK;
    bool is_data = true, is_continued;
    if (path_is_folder(name)) TRY(folder_may_hold_data(&is_data, name));
    if (!is_data) return OK;
    TRY(continues_toy_run(&is_continued, sets, name));
    if (is_continued) {
        log_warning(
            "the run goes on with the built-in set %s; to train on ./%s, choose another --out",
            name, name);
        return OK;
    }
    log_note("%s is read as ./%s; the built-in set is %s%s", name, name, toy_prefix, name);
    return pool_format(pool, text, "./%s", name);
}

Status toy_names_settle(Pool *pool, const OptionSet *sets, Operands *operands) {
    const char **data = text_option(sets, "data"), **words;
    if (data && *data && options_chosen(sets, data)) TRY(settle(pool, data, sets));
    TRY(POOL_ALLOC(pool, &words, operands->count + 1));
    for (size_t i = 0; i < operands->count; i++) {
        words[i] = operands->words[i];
        TRY(settle(pool, &words[i], sets));
    }
    operands->words = words;
    return OK;
}
