#include "data/encoding/codec_match.h"

#include <string.h>

#include "data/encoding/row_plan.h"
#include "data/values/names.h"

static Status allocate_unmatched(Pool *pool, size_t **indices, size_t count) {
    TRY(POOL_ALLOC(pool, indices, count));
    for (size_t i = 0; i < count; i++)
        (*indices)[i] = SIZE_MAX;
    return OK;
}

// Gives each new name the index of an old one, which is used once. Names that repeat pair up in
// order, and those that are spelled alike go before those that differ in letter case.
static Status pair_names(Pool *pool, size_t **pairs, const char *const *names, size_t count,
                         const char *const *old_names, size_t old_count) {
    int (*const comparisons[])(const char *, const char *) = {strcmp, names_compare};
    bool *is_taken;
    TRY(POOL_ALLOC(pool, &is_taken, old_count));
    TRY(allocate_unmatched(pool, pairs, count));
    for (size_t pass = 0; pass < COUNT_OF(comparisons); pass++)
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < old_count && (*pairs)[i] == SIZE_MAX; k++) {
                if (is_taken[k] || comparisons[pass](names[i], old_names[k]) != 0) continue;
                (*pairs)[i] = k;
                is_taken[k] = true;
            }
    return OK;
}

// Names the one-hot features and the score, so that the level 3 of a number matches the category
// "3". No cell can spell the names of the features that are no values, since cells are trimmed.
static Status name_features(Pool *pool, const char ***names, const Column *column) {
    const size_t choices = column_choices(column);
    TRY(POOL_ALLOC(pool, names, column_features(column)));
    for (size_t i = 0; i < column_features(column); i++) {
        const char **name = &(*names)[i];
        if (i >= choices)
            TRY(pool_format(pool, name, " score %zu", i - choices));
        else if (i == column->level_count)
            *name = " other number";
        else if (isnan(column->levels[i]))
            *name = " missing";
        else if (column->kind == COLUMN_CATEGORY)
            *name = column->categories[(size_t)column->levels[i]];
        else
            TRY(pool_format(pool, name, "%.17g", column->levels[i]));
    }
    return OK;
}

static Status match_part(size_t *features, const ColumnPart *part, const ColumnPart *old_part) {
    const Column *column = &part->column, *old = &old_part->column;
    SCOPED_POOL(scratch);
    const char **names, **old_names;
    size_t *pairs;
    TRY(name_features(&scratch, &names, column));
    TRY(name_features(&scratch, &old_names, old));
    TRY(pair_names(&scratch, &pairs, names, column_features(column), old_names,
                   column_features(old)));
    for (size_t i = 0; i < column_features(column); i++)
        if (pairs[i] != SIZE_MAX)
            features[part->first_feature + i] = old_part->first_feature + pairs[i];
    return OK;
}

static Status list_columns(Pool *pool, const char ***names, const Codec *codec) {
    TRY(POOL_ALLOC(pool, names, codec->value_count));
    for (size_t i = 0; i < codec->value_count; i++)
        (*names)[i] = codec->columns[i].name;
    return OK;
}

// A remainder means the same only beside the same base. `pairs` gives each column's old index.
static bool has_same_base(const Rule *base, const Rule *old, const size_t *pairs) {
    size_t shared = 0;
    for (const RuleTerm *term = base->terms; term < base->terms + base->term_count; term++)
        for (const RuleTerm *other = old->terms; other < old->terms + old->term_count; other++)
            if (pairs[term->column] == other->column && term->factor == other->factor) shared++;
    return shared == base->term_count && shared == old->term_count;
}

static Status match_tables(size_t *features, const Codec *fresh, const Codec *old) {
    SCOPED_POOL(scratch);
    const char **names, **old_names;
    size_t *pairs;
    TRY(list_columns(&scratch, &names, fresh));
    TRY(list_columns(&scratch, &old_names, old));
    // Without a header, only its place tells a column.
    if (!(fresh->has_header && old->has_header) && fresh->value_count == old->value_count)
        names = old_names;
    TRY(pair_names(&scratch, &pairs, names, fresh->value_count, old_names, old->value_count));
    bool shares_a_column = false;
    for (size_t i = 0; i < fresh->value_count; i++) {
        if (pairs[i] == SIZE_MAX) continue;
        shares_a_column |= column_features(&fresh->columns[i]) > 0;
        const Derivation *derivation = &fresh->plan->derivations[i];
        const Derivation *old_derivation = &old->plan->derivations[pairs[i]];
        TRY(match_part(features, &derivation->own, &old_derivation->own));
        if (has_same_base(&derivation->base, &old_derivation->base, pairs))
            TRY(match_part(features, &derivation->remainder, &old_derivation->remainder));
    }
    return shares_a_column ? OK : FAIL("the data has none of the columns that it learned");
}

static Status match_arrays(size_t *features, const Codec *fresh, const Codec *old) {
    const SampleForm *form = &fresh->form, *old_form = &old->form;
    if (form->axes != old_form->axes || form->channels != old_form->channels ||
        form->features != old_form->features ||
        memcmp(form->extent, old_form->extent, form->axes * sizeof *form->extent) != 0)
        return FAIL("its samples are %s, but those of the data are %s",
                    shape_text(&old->shape).text, shape_text(&fresh->shape).text);
    for (size_t i = 0; i < form->features; i++)
        features[i] = i;
    return OK;
}

static const char *const *number_names(const Condition *condition) {
    return condition->names + condition_first_number(condition);
}

static Status match_conditions(size_t *floats, const Condition *fresh, const Condition *old) {
    SCOPED_POOL(scratch);
    size_t *classes, *numbers;
    TRY(pair_names(&scratch, &classes, fresh->class_names, fresh->classes, old->class_names,
                   old->classes));
    memcpy(floats, classes, fresh->classes * sizeof *floats);

    TRY(pair_names(&scratch, &numbers, number_names(fresh), fresh->numbers, number_names(old),
                   old->numbers));
    bool shares_a_name = false;
    for (size_t i = 0; i < fresh->numbers; i++)
        shares_a_name |= numbers[i] != SIZE_MAX;
    // Labels in a plain array have made-up names, so there the order decides.
    const bool goes_by_order = !shares_a_name && fresh->numbers == old->numbers;
    for (size_t i = 0; i < fresh->numbers; i++) {
        const size_t number = goes_by_order ? i : numbers[i];
        if (number != SIZE_MAX) floats[fresh->classes + i] = old->classes + number;
    }
    return OK;
}

Status codec_match(Pool *pool, CodecMatch *match, const Codec *fresh, const Codec *old) {
    if (fresh->columns && !old->columns) return FAIL("the data is a table, unlike its own");
    if (!fresh->columns && old->columns) return FAIL("the data is not a table, unlike its own");
    TRY(allocate_unmatched(pool, &match->features, fresh->form.features));
    TRY(allocate_unmatched(pool, &match->condition, condition_width(&fresh->form)));
    TRY(fresh->columns ? match_tables(match->features, fresh, old)
                       : match_arrays(match->features, fresh, old));
    return match_conditions(match->condition, &fresh->condition, &old->condition);
}
