#include "config/data_options.h"

#include <stddef.h>
#include <string.h>

#define AT(member) offsetof(DataOptions, member)

static const char *const condition_kinds[] = {"auto", "classes", "numbers", "field", NULL};
static const char *const transforms[] = {"auto", "linear", "log", "asinh", NULL};
static const char *const headers[] = {"auto", "no", "yes", NULL};

// Paths are not `fixed`: a continued run knows its data by content.
static const Option options[] = {
    {"data", OPTION_TEXT, AT(data), "DATA",
     .help = "a built-in set, a file, file.h5:/dataset, a quoted pattern or a folder of images",
     .initial = "8gaussians"},
    {"condition", OPTION_TEXT, AT(condition), "DATA",
     .help = "labels, parameters or a field for each sample: a file, a dataset, a table's columns, "
             "or none"},
    {"condition-kind", OPTION_CHOICE, AT(condition_kind), "KIND",
     .help = "whether the condition is a class, a quantity, or a field on the samples' axes",
     .initial = "auto", .choices = condition_kinds, .fixed = true},
    {"weights", OPTION_TEXT, AT(weights), "COLUMN|DATA",
     .help = "a weight for each sample, which may be negative: a table's column, a file, a "
             "dataset, or none; samples come out unweighted"},
    {"holdout", OPTION_REAL, AT(holdout), "SHARE",
     .help = "share of the samples that is kept out of training, to measure the distance on",
     .initial = "0", .max = 0.5, .fixed = true},
    {"group", OPTION_TEXT, AT(group), "COLUMN",
     .help = "names the person or unit of each row; such rows stay together in --holdout and in "
             "the check for copies",
     .fixed = true},
    {"layout", OPTION_TEXT, AT(layout), "AXES",
     .help = "an array's axes, such as nchw or ndhw: n samples, c channels, d h w space or time",
     .fixed = true},
    {"shape", OPTION_TEXT, AT(shape), "SIZE",
     .help = "the axes of samples that are stored flat, such as 10x4x9", .fixed = true},
    {"crop", OPTION_TEXT, AT(crop), "SIZE",
     .help = "train on random pieces of large maps or volumes, such as 32 or 16x32x32",
     .fixed = true},
    {"periodic", OPTION_TEXT, AT(periodic), "AXES",
     .help = "the axes whose ends meet, such as hw, or none; by default found from the data",
     .fixed = true},
    {"symmetry", OPTION_TEXT, AT(symmetry), "LIST",
     .help = "changes that leave the data as likely: flip, rotate and shift, on all axes or as in "
             "flip=hw",
     .fixed = true},
    {"window", OPTION_INTEGER, AT(window), "LENGTH",
     .help = "cut a long signal into samples of this length (0: do not)", .initial = "0",
     .fixed = true},
    {"transform", OPTION_CHOICE, AT(transform), "CURVE",
     .help = "the scale on which an array's values are learned", .initial = "auto",
     .choices = transforms, .fixed = true},
    {"image-size", OPTION_TEXT, AT(image_size), "SIZE",
     .help = "scale and crop images to this size, such as 64 or 128x96 (width first)",
     .fixed = true},
    {"columns", OPTION_TEXT, AT(columns), "NAME=KIND,...",
     .help = "read a table's columns as real, integer, category, date, dmy, mdy, time, "
             "identifier or text, or drop them",
     .fixed = true},
    {"rules", OPTION_TEXT, AT(rules), "RULE,...",
     .help = "add rules such as 'end >= start' to those found in a table, drop one with 'no NAME', "
             "or all with 'none'",
     .fixed = true},
    {"missing", OPTION_TEXT, AT(missing), "TEXT",
     .help = "one more spelling of a missing value in a table, such as -999", .fixed = true},
    {"header", OPTION_CHOICE, AT(header), "ANSWER",
     .help = "whether a table's first row names its columns", .initial = "auto", .choices = headers,
     .fixed = true},
    {"memory", OPTION_BYTES, AT(memory), "BYTES",
     .help = "the most that a node spends on samples; more are read from disk as needed (0: half "
             "of the job's limit)",
     .initial = "0"},
    {0},
};

const OptionGroup data_option_group = {"Data", options, sizeof(DataOptions)};

bool data_options_name_weights(const DataOptions *data) {
    return data->weights && strcmp(data->weights, "none") != 0;
}

// Every fixed option says how to read, but for the share that is held out.
static bool says_how_to_read(const Option *option) {
    return option->fixed && option->offset != AT(holdout);
}

Status data_options_inherit(Pool *pool, DataOptions *own, const DataOptions *run) {
    const OptionSet own_sets[] = {{&data_option_group, own}, {0}};
    const OptionSet run_set = {&data_option_group, (DataOptions *)run};
    own->columns_are_inherited = !options_chosen(own_sets, &own->columns);
    for (const Option *option = options; option->name; option++) {
        if (!says_how_to_read(option) || options_chosen(own_sets, option_field(own_sets, option)))
            continue;
        const char *text;
        TRY(option_format(pool, &text, &run_set, option));
        TRY(options_set(pool, own_sets, option->name, text));
    }
    return OK;
}
