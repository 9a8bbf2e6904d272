// Which data to read, and how. Zero always means the default.
#pragma once

#include "config/option.h"
#include "config/sample_form.h"

typedef enum {
    CONDITION_AUTO,
    CONDITION_CLASSES,
    CONDITION_NUMBERS,
    CONDITION_FIELD
} ConditionKind;

typedef struct {
    OptionMask chosen;
    const char *data;
    const char *condition;
    int condition_kind; // a ConditionKind
    const char *weights;
    double holdout;
    const char *group;
    const char *layout;
    const char *shape, *crop, *periodic, *symmetry;
    int64_t window;
    int transform; // 0, or one more than a Curve
    const char *image_size;
    const char *columns;
    const char *rules;
    const char *missing;
    int header; // 0, or one more than whether there is one
    int64_t memory;

    // These are no options. Callers set them.
    bool values_only;               // the caller encodes nothing, so no transform need be fitted
    bool needs_same_columns;        // a table must have the known codec's columns, and no others
    bool columns_are_inherited;     // so --columns may name some that this table lacks
    bool weights_are_inherited;     // from other data, so they apply only if they name a column
    bool data_is_weights;           // it is the file that another data set's --weights names
    bool data_is_condition;         // it is the field that another data set's --condition names
    const struct Cutting *cut_like; // if set, --crop cuts as many pieces as there
    const SampleForm *image_form;   // if set, image files are read at its size and channels
} DataOptions;

extern const OptionGroup data_option_group;

// Whether --weights is given, and is not "none".
bool data_options_name_weights(const DataOptions *data);

// Makes `own` read data as `run` did, except where the user has chosen otherwise. It does not
// take over which data to read: --data, --condition, --weights and --holdout.
Status data_options_inherit(Pool *pool, DataOptions *own, const DataOptions *run);
