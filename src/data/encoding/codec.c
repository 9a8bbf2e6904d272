#include "data/encoding/codec.h"

#include <string.h>
#include <xxhash.h>

#include "data/encoding/codec_totals.h"
#include "data/encoding/row_plan.h"
#include "kernel/simd.h"

enum { PIECE = 512 }; // values that are converted at a time, on the stack

// The most varied run. Under a condition there is none, since its shares would depend on that.
// Checkpoints depend on this choice.
static Range choose_lead(const SampleForm *form) {
    double most = 1;
    Range lead = {0};
    if (!form->shares || condition_width(form)) return lead;
    for (const Range *run = form->one_hots; run < form->one_hots + form->one_hot_count; run++) {
        const double variety = run_variety(form, *run);
        if (variety <= most) continue;
        most = variety;
        lead = *run;
    }
    return lead;
}

static Status finish_table(Pool *pool, Codec *codec) {
    if (!codec->plan) TRY(row_plan_start(pool, &codec->plan, codec->columns, codec->value_count));
    RowPlan *plan = codec->plan;
    TRY(row_plan_finish(pool, plan));
    Range *one_hots;
    float *shares;
    bool has_all_shares = true;
    TRY(POOL_ALLOC(pool, &shares, plan->features));
    TRY(POOL_ALLOC(pool, &one_hots, 2 * codec->value_count));
    SampleForm *form = &codec->form;
    form->one_hots = one_hots;
    form->one_hot_count = 0;
    for (size_t i = 0; i < plan->width; i++) {
        const ColumnPart *parts[] = {&plan->derivations[i].own, &plan->derivations[i].remainder};
        for (size_t k = 0; k < COUNT_OF(parts); k++) {
            const Range run = {parts[k]->first_feature, column_choices(&parts[k]->column)};
            if (!run.count) continue;
            one_hots[form->one_hot_count++] = run;
            if (!parts[k]->shares) has_all_shares = false;
            for (size_t level = 0; parts[k]->shares && level < run.count; level++)
                shares[run.first + level] = (float)parts[k]->shares[level];
        }
    }
    form->shares = has_all_shares ? shares : NULL;
    form->lead = choose_lead(form);
    form->features = plan->features;
    form->channels = form->features;
    if (form->features) return OK;
    return FAIL("there is nothing to learn: every column is constant, a condition, an identifier "
                "or free text (--columns NAME=KIND overrides that)");
}

Status codec_finish(Pool *pool, Codec *codec) {
    codec->value_count = shape_values(&codec->shape);
    codec->form.classes = codec->condition.classes;
    codec->form.numbers = codec->condition.numbers;
    if (value_type_is_whole(codec->type)) codec->is_whole = true;
    if (codec->columns) return finish_table(pool, codec);
    if (codec->condition.field) {
        const SampleForm *field = &codec->condition.field->form;
        memcpy(codec->form.field.extent, field->extent, sizeof field->extent);
        codec->form.field.channels = field->channels;
        codec->form.field.features = codec->condition.field_values = field->features;
    }
    if (codec->grid.axes) return layout_fill_form(&codec->form, &codec->grid, CHANNELS_NONE);
    return layout_fill_form(&codec->form, &codec->shape, codec->channel_axis);
}

static bool decode_row(double *row, const Codec *codec, const float *features,
                       const float *encoded_condition) {
    const Condition *condition = &codec->condition;
    for (size_t i = 0; i < codec->value_count; i++) {
        const Column *column = &codec->columns[i];
        // Among the conditions a class comes first, and then the numbers.
        const int number = condition->classes ? column->condition - 1 : column->condition;
        if (column->condition < 0) continue;
        if (number < 0) {
            size_t level = 0;
            while (level < condition->classes && encoded_condition[level] == 0)
                level++;
            row[i] = level < condition->classes ? column->levels[level] : NAN;
        } else {
            transform_decode(&row[i], &condition->transforms[number],
                             encoded_condition + condition->classes + number, 1, 1);
            row[i] = column_round(column, row[i]);
        }
    }
    return row_decode(row, codec->plan, features);
}

Status codec_drop_impossible_conditions(Codec *codec) {
    Condition *condition = &codec->condition;
    if (!condition->numbers || !codec->plan->rules.count) return OK;
    SCOPED_POOL(scratch);
    const size_t width = condition_value_count(condition);
    float *features, *encoded;
    double *row, weight_before = 0, kept_weight = 0;
    size_t kept = 0;
    TRY(POOL_ALLOC(&scratch, &features, codec->form.features));
    TRY(POOL_ALLOC(&scratch, &encoded, condition_width(&codec->form)));
    TRY(POOL_ALLOC(&scratch, &row, codec->value_count));
    row_plan_central_features(features, codec->plan);
    for (size_t i = 0; i < condition->example_count; i++) {
        const double *example = condition->examples + i * width;
        const double weight = condition->running_weights[i] - weight_before;
        weight_before = condition->running_weights[i];
        condition_encode(encoded, condition, example, 1);
        if (!decode_row(row, codec, features, encoded)) continue;
        memmove(condition->examples + kept * width, example, width * sizeof *example);
        kept_weight += weight;
        condition->running_weights[kept++] = kept_weight;
    }
    if (kept) condition->example_count = kept;
    return OK;
}

VECTORISED static void round_to_whole(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = nearbyint(values[i]) + 0.0; // + 0.0 turns -0 into 0
}

void codec_decode(double *values, const Codec *codec, const float *samples, const float *conditions,
                  size_t count) {
    if (codec->columns) {
        const size_t width = condition_width(&codec->form);
        for (size_t i = 0; i < count; i++)
            decode_row(values + i * codec->value_count, codec, samples + i * codec->form.features,
                       width ? conditions + i * width : samples); // not read without a condition
        return;
    }
    const size_t total = count * codec->value_count, stride = codec->transform_count;
    for (size_t channel = 0; count && channel < stride; channel++) {
        const Transform transform = codec_decoding(codec, channel);
        transform_decode(values + channel, &transform, samples + channel, total - channel, stride);
    }
    for (size_t i = 0; codec->is_whole && i < count; i++)
        codec_round_to_totals(values + i * codec->value_count, codec);
    if (codec->is_whole) round_to_whole(values, total);
    for (size_t i = 0; codec->form.masked && i < count; i++)
        values_blank(values + i * codec->value_count, codec->form.masked, codec->value_count);
}

VECTORISED static void clear_masked(float *restrict sample, const bool *restrict masked,
                                    size_t count) {
    for (size_t i = 0; i < count; i++)
        sample[i] = masked[i] ? 0 : sample[i];
}

// `count` values that start at value `first` of a sample.
static void encode_values(float *out, const Codec *codec, const double *values, size_t first,
                          size_t count) {
    const size_t stride = codec->transform_count;
    for (size_t i = 0; i < min_size(stride, count); i++)
        transform_encode(out + i, &codec->transforms[(first + i) % stride], values + i, count - i,
                         stride);
}

void codec_encode(float *samples, const Codec *codec, const double *values, size_t count) {
    if (!codec->columns) encode_values(samples, codec, values, 0, count * codec->value_count);
    for (size_t i = 0; codec->form.masked && i < count; i++)
        clear_masked(samples + i * codec->value_count, codec->form.masked, codec->value_count);
    for (size_t i = 0; codec->columns && i < count; i++) {
        const double *row = values + i * codec->value_count;
        row_encode(samples + i * codec->form.features, codec->plan, row,
                   XXH3_64bits(row, codec->value_count * sizeof *row));
    }
}

// A sample is stored as planes whose values interleave: one for each channel if those come first.
static size_t plane_count(const Codec *codec) {
    return codec->channel_axis == CHANNELS_FIRST ? codec->form.channels : 1;
}

size_t codec_stored_position(const Codec *codec, size_t index) {
    const size_t planes = plane_count(codec), length = codec->value_count / planes;
    return index % planes * length + index / planes;
}

void codec_encode_stored(float *sample, const Codec *codec, const void *stored, ValueType type,
                         uint64_t noise_key) {
    if (codec->columns) {
        row_encode(sample, codec->plan, stored, noise_key);
        return;
    }
    const size_t planes = plane_count(codec), length = codec->value_count / planes;
    const size_t bytes = value_types[type].bytes;
    double values[PIECE];
    float encoded[PIECE];
    for (size_t plane = 0; plane < planes; plane++)
        for (size_t first = 0; first < length; first += PIECE) {
            const size_t count = min_size(PIECE, length - first);
            values_widen(values, (const char *)stored + (plane * length + first) * bytes, type,
                         count);
            if (planes == 1) {
                encode_values(sample + first, codec, values, first, count);
                continue;
            }
            transform_encode(encoded, &codec->transforms[plane % codec->transform_count], values,
                             count, 1);
            for (size_t i = 0; i < count; i++)
                sample[(first + i) * planes + plane] = encoded[i];
        }
    if (codec->form.masked) clear_masked(sample, codec->form.masked, codec->value_count);
}

void codec_values_from_stored(double *values, const Codec *codec, const void *stored,
                              ValueType type) {
    const size_t planes = plane_count(codec), length = codec->value_count / planes;
    if (planes == 1) values_widen(values, stored, type, length);
    double piece[PIECE];
    for (size_t plane = 0; planes > 1 && plane < planes; plane++)
        for (size_t first = 0; first < length; first += PIECE) {
            const size_t count = min_size(PIECE, length - first), at = plane * length + first;
            values_widen(piece, (const char *)stored + at * value_types[type].bytes, type, count);
            for (size_t i = 0; i < count; i++)
                values[(first + i) * planes + plane] = piece[i];
        }
    if (codec->form.masked) values_blank(values, codec->form.masked, codec->value_count);
}

void codec_values_to_stored(void *stored, const Codec *codec, const double *values,
                            ValueType type) {
    const size_t planes = plane_count(codec), length = codec->value_count / planes;
    if (planes == 1) values_narrow(stored, values, type, length);
    double piece[PIECE];
    for (size_t plane = 0; planes > 1 && plane < planes; plane++)
        for (size_t first = 0; first < length; first += PIECE) {
            const size_t count = min_size(PIECE, length - first), at = plane * length + first;
            for (size_t i = 0; i < count; i++)
                piece[i] = values[(first + i) * planes + plane];
            values_narrow((char *)stored + at * value_types[type].bytes, piece, type, count);
        }
}

void codec_draw_conditions(float *conditions, const Codec *codec, uint64_t seed, uint64_t first,
                           size_t count) {
    const size_t width = condition_width(&codec->form);
    for (size_t i = 0; width && i < count; i++)
        condition_encode(conditions + i * width, &codec->condition,
                         condition_draw(&codec->condition, seed, first + i), 1);
}
