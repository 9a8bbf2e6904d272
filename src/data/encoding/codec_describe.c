#include <float.h>

#include "data/encoding/codec.h"
#include "data/encoding/column_describe.h"
#include "data/encoding/row_plan.h"
#include "data/values/axes.h"
#include "data/values/text.h"

enum { BRIEF_LIST = 6, FULL_LIST = 12 };
enum { FEW_DIGITS = 4, MANY_DIGITS = 13 };

static void print_transform(FILE *out, const Transform *transform) {
    if (transform->high == DBL_MAX) {
        fprintf(out, "as they are");
        return;
    }
    // The ends of a narrow range far from zero, such as one of times, differ only in late digits.
    const bool is_narrow = transform->high - transform->low < 1e-3 * fabs(transform->high);
    const int digits = is_narrow ? MANY_DIGITS : FEW_DIGITS;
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
    if (codec->grid.axes) fprintf(out, ", as %s", shape_text(&codec->grid).text);
    if (form->is_piece) fprintf(out, ", cut out of larger ones");
    if (form->axes && codec->channel_axis != CHANNELS_NONE)
        fprintf(out, ", channels %s", codec->channel_axis == CHANNELS_FIRST ? "first" : "last");
    if (!form->axes && form->kind == DATA_FIELDS)
        fprintf(out, " (--shape or --layout nw gives them axes)");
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

static void print_traits(FILE *out, const SampleForm *form) {
    const AxesText periodic = axes_text(form->is_periodic);
    const struct {
        bool holds;
        const char *text, *more;
    } traits[] = {
        {form->traits && form->traits->is_stationary, "stationary", ""},
        {*periodic.text != '\0', "periodic along ", periodic.text},
        {form->traits && form->traits->colouring.taps, "a steep spectrum", ""},
        {has_total(form, TOTAL_CONSTANT), "a constant total", ""},
        {has_total(form, TOTAL_DRAWN), "cells that add up to a total", ""},
        {has_total(form, TOTAL_GIVEN), "blocks that add up to the condition", ""},
    };
    const char *separator = "\nfound: ";
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        if (!traits[i].holds) continue;
        fprintf(out, "%s%s%s", separator, traits[i].text, traits[i].more);
        separator = ", ";
    }
}

static void print_condition(FILE *out, const Condition *condition, bool in_full) {
    if (condition->field) {
        fprintf(out, "\nconditioned on ");
        print_array(out, condition->field, in_full);
    }
    if (condition->classes) {
        fprintf(out, "\nconditioned on %s, read as %zu classes: ", condition->names[0],
                condition->classes);
        print_names(out, condition->class_names, condition->classes,
                    in_full ? MAX_CATEGORIES : FULL_LIST);
    }
    for (size_t i = 0; i < min_size(condition->numbers, in_full ? SIZE_MAX : BRIEF_LIST); i++) {
        fprintf(out, "\nconditioned on %s, read as numbers: ",
                condition->names[condition->classes ? i + 1 : i]);
        print_transform(out, &condition->transforms[i]);
    }
}

static Status print_derivation(FILE *out, const RowPlan *plan, size_t column) {
    SCOPED_POOL(scratch);
    const Derivation *derivation = &plan->derivations[column];
    const char *name = plan->columns[column].name, *base;
    if (!derivation->base.term_count || derivation->source == FROM_EXACT_SUM) return OK;
    static const char *const relations[] = {[FROM_DIFFERENCE] = "its difference from",
                                            [FROM_COPY] = "often equal to",
                                            [FROM_RATIO] = "its ratio to",
                                            [FROM_SHARE] = "often a round percentage of"};
    TRY(rule_spell_sum(&scratch, &base, &derivation->base, plan->columns));
    if (derivation->is_share_of_bill)
        TRY(pool_format(&scratch, &base, "%s - %s", plan->columns[derivation->bill].name, name));
    fprintf(out, "\n%s is learned as %s %s", name, relations[derivation->source], base);
    static const char *const ways[] = {
        [ROUNDED_DOWN] = "down to", [ROUNDED_TO_NEAREST] = "to", [ROUNDED_UP] = "up to"};
    if (derivation->coarse.step > 0)
        fprintf(out, ", at times rounded %s %g", ways[derivation->coarse.way],
                derivation->coarse.step);
    return OK;
}

// The brief form goes into the logs of jobs, so it shows no values.
static Status print_rules(FILE *out, const RowPlan *plan, bool in_full) {
    const size_t count = plan->rules.count;
    if (count)
        fprintf(out, "\nsamples keep %zu rule%s%s", count, count == 1 ? "" : "s",
                in_full ? ":" : " (wgan_dist info lists them)");
    if (!in_full) return OK;
    for (size_t i = 0; i < count; i++) {
        SCOPED_POOL(scratch);
        const char *text;
        TRY(rule_describe(&scratch, &text, &plan->rules.all[i], plan->columns));
        fprintf(out, "\n  %s", text);
    }
    for (size_t i = 0; i < plan->width; i++)
        TRY(print_derivation(out, plan, i));
    return OK;
}

Status codec_describe(Pool *pool, const char **text, const Codec *codec, bool in_full) {
    TextBuilder *builder;
    TRY(text_start(pool, &builder));
    if (codec->columns)
        columns_describe(builder->stream, codec->columns, codec->value_count, codec->has_header,
                         in_full);
    else
        print_array(builder->stream, codec, in_full);
    print_traits(builder->stream, &codec->form);
    if (codec->plan) TRY(print_rules(builder->stream, codec->plan, in_full));
    print_condition(builder->stream, &codec->condition, in_full);
    return text_finish(text, builder);
}
