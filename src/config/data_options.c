#include "config/data_options.h"

#include <stddef.h>

#define AT(member) offsetof(DataOptions, member)

// Paths are not `fixed`: a continued run knows its data by content.
static const Option options[] = {
    {"data", OPTION_TEXT, AT(data), "DATA",
     .help = "a built-in set, a file, file.h5:/dataset, a quoted pattern or a folder of images",
     .initial = "8gaussians"},
    {"condition", OPTION_TEXT, AT(condition), "DATA",
     .help = "labels or parameters for each sample: a file, a dataset or a table's column"},
    {"holdout", OPTION_REAL, AT(holdout), "SHARE",
     .help = "share of the samples that is kept out of training, to measure the distance on",
     .initial = "0", .max = 0.5, .fixed = true},
    {0},
};

const OptionGroup data_option_group = {"Data", options, sizeof(DataOptions)};
