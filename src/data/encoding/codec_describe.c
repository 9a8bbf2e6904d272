#include "data/encoding/codec.h"
#include "data/values/text.h"

enum { BRIEF_LIST = 6, FULL_LIST = 12 };

static void print_names(FILE *out, const char *const *names, size_t count, size_t most) {
    for (size_t i = 0; i < min_size(count, most); i++)
        fprintf(out, "%s%.40s", i ? ", " : "", names[i]);
    if (count > most) fprintf(out, ", ...");
}

static void print_transform(FILE *out, const Transform *transform) {
    if (transform->high > 1e308) {
        fprintf(out, "as they are");
        return;
    }
    const int digits = transform->high - transform->low < 1e-3 * fabs(transform->high) ? 13 : 4;
    fprintf(out, "%.*g to %.*g, on a %s scale", digits, transform->low, digits, transform->high,
            transform->curve == CURVE_ASINH ? "signed log (asinh)" : curve_names[transform->curve]);
    if (transform->gap > 0) fprintf(out, ", with exact zeros");
}

static bool is_dead(const SampleForm *form, size_t channel, size_t channels) {
    if (!form->masked) return false;
    for (size_t i = channel; i < form->features; i += channels)
        if (!form->masked[i]) return false;
    return true;
}

static void print_array(FILE *out, const Codec *codec, bool in_full) {
    static const char *const nouns[] = {"vectors", "signals", "maps", "volumes"};
    const SampleForm *form = &codec->form;
    fprintf(out, "%s of %s %s", form->kind == DATA_IMAGES ? "images" : nouns[form->axes],
            shape_text(&codec->shape).text, value_types[codec->type].name);
    if (form->axes && codec->channel_axis != CHANNELS_NONE)
        fprintf(out, ", channels %s", codec->channel_axis == CHANNELS_FIRST ? "first" : "last");
    if (!form->axes && form->kind == DATA_FIELDS) fprintf(out, " (for signals, use --layout nw)");
    if (form->masked)
        fprintf(out, "; %zu of the %zu cells are missing in every sample, and will be NaN",
                flags_count(form->masked, form->features), form->features);
    const size_t shown = in_full ? codec->transform_count : BRIEF_LIST;
    for (size_t i = 0; i < min_size(codec->transform_count, shown); i++) {
        if (codec->transform_count == 1)
            fprintf(out, "; values ");
        else
            fprintf(out, "\n%s %zu: ", form->axes ? "channel" : "feature", i);
        if (is_dead(form, i, codec->transform_count))
            fprintf(out, "always missing");
        else
            print_transform(out, &codec->transforms[i]);
    }
    if (codec->transform_count > shown) fprintf(out, "\n... (wgan_dist info lists them all)");
}

static void print_numbers(FILE *out, const Column *column) {
    char buffer[CELL_BYTES];
    fprintf(out, "%s", column_format(buffer, column, column->low));
    if (column->high > column->low)
        fprintf(out, " to %s", column_format(buffer, column, column->high));
    for (size_t i = 0; column->knot_count && i < column->level_count; i++)
        if (!isnan(column->levels[i]))
            fprintf(out, ", a spike at %s", column_format(buffer, column, column->levels[i]));
}

static void print_column(FILE *out, const Column *column) {
    const bool is_constant = column_is_learned(column) && column->condition < 0 &&
                             !column->follows && column_features(column) == 0;
    fprintf(out, "\n%-24s %-10s ", column->name,
            is_constant ? "constant" : column_kind_names[column->kind]);
    if (column->kind == COLUMN_IDENTIFIER) {
        fprintf(out, "not learned; samples are numbered");
    } else if (column->kind == COLUMN_TEXT) {
        fprintf(out, "not learned; left empty in samples");
    } else if (column->missing_share == 1) {
        fprintf(out, "always missing");
    } else {
        if (column->kind == COLUMN_CATEGORY) fprintf(out, "%zu: ", column->category_count);
        print_names(out, column->categories, column->category_count, BRIEF_LIST);
        if (column->kind != COLUMN_CATEGORY) print_numbers(out, column);
        if (column->missing_share > 0)
            fprintf(out, "; %.3g%% missing", 100 * column->missing_share);
    }
}

static void print_table(FILE *out, const Codec *codec, bool in_full) {
    size_t counts[COLUMN_KIND_COUNT] = {0};
    for (size_t i = 0; i < codec->value_count; i++)
        counts[codec->columns[i].kind]++;
    fprintf(out, "a table of %zu columns%s", codec->value_count,
            codec->has_header ? "" : " without a header");
    const char *separator = ": ";
    for (int kind = 0; kind < COLUMN_KIND_COUNT; kind++) {
        if (!counts[kind]) continue;
        fprintf(out, "%s%zu %s", separator, counts[kind], column_kind_names[kind]);
        separator = ", ";
    }
    for (size_t i = 0; i < codec->value_count; i++) {
        const Column *column = &codec->columns[i];
        if (in_full || !column_is_learned(column)) print_column(out, column);
        if (in_full && column->follows)
            fprintf(out, "; follows from %s", codec->columns[column->leader].name);
    }
}

static void print_condition(FILE *out, const Condition *condition, bool in_full) {
    if (condition->classes) {
        fprintf(out, "\nconditioned on %s, read as %zu classes: ", condition->names[0],
                condition->classes);
        print_names(out, condition->class_names, condition->classes,
                    in_full ? MAX_CATEGORIES : FULL_LIST);
    }
    for (size_t i = 0; i < min_size(condition->numbers, in_full ? SIZE_MAX : BRIEF_LIST); i++) {
        fprintf(out, "\nconditioned on %s, read as numbers: ",
                condition->names[i + (condition->classes > 0)]);
        print_transform(out, &condition->transforms[i]);
    }
}

Status codec_describe(Pool *pool, const char **text, const Codec *codec, bool in_full) {
    TextBuilder *builder;
    TRY(text_start(pool, &builder));
    if (codec->columns)
        print_table(builder->stream, codec, in_full);
    else
        print_array(builder->stream, codec, in_full);
    print_condition(builder->stream, &codec->condition, in_full);
    return text_finish(text, builder);
}
