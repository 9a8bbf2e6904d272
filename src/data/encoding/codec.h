// How samples and conditions map between the data's own units and the networks'.
//
// In the data's units a sample is `value_count` doubles, its "values": an array's with channels
// last, or one for each column of a table (see ColumnKind). A missing or masked one is NaN.
#pragma once

#include "data/encoding/column.h"
#include "data/encoding/condition.h"
#include "data/values/shape.h"
#include "data/values/value_type.h"
#include "store/archive.h"

typedef struct Codec {
    SampleForm form;
    size_t value_count;
    Condition condition;

    // One sample as it is stored. A table's is a row of float64.
    ValueType type;
    Shape shape;
    ChannelAxis channel_axis;

    // Arrays and images.
    Shape grid;            // the axes that --shape gives a flat sample; it has none otherwise
    Transform *transforms; // one for each channel, or one for all
    size_t transform_count;
    size_t window;          // the length that a signal was cut to, or 0
    bool file_is_a_sample;  // and not a stack of them
    bool samples_come_last; // in the training data, among its axes
    bool is_whole; // so values are rounded, even if `type` is a float to hold NaN in masked cells
    bool drops_alpha; // image files are read without their transparency, as in format 1

    // Tables, for which form.kind is DATA_TABLE.
    Column *columns;      // [value_count]
    struct RowPlan *plan; // see row_plan.h
    bool has_header;
} Codec;

static inline const SampleForm *codec_form(const Codec *codec) {
    return &codec->form;
}

Status codec_save(Archive *archive, const Codec *codec); // under "data/"
Status codec_load(Pool *pool, Codec **codec, Archive *archive);

// Completes a codec whose form.kind, form.bounded, storage, columns and condition are set. A table
// without a plan gets one in which every column is learned as it is.
Status codec_finish(Pool *pool, Codec *codec);

// The numbers that a table's samples are conditioned on are made up, so some break its rules, such
// as an end before its start. This leaves those out of a finished codec.
Status codec_drop_impossible_conditions(Codec *codec);

// Collective. Gives every rank rank 0's codec.
Status codec_broadcast(Pool *pool, const Codec **codec);

// Values [count x value_count] from encoded samples [count x features]. A table takes the columns
// that it is conditioned on from the encoded `conditions`; all other data may pass NULL.
void codec_decode(double *values, const Codec *codec, const float *samples, const float *conditions,
                  size_t count);

// The reverse. Equal samples are encoded alike.
void codec_encode(float *samples, const Codec *codec, const double *values, size_t count);

// Encodes one sample as it is stored. `noise_key` chooses the noise that a table's ties get.
void codec_encode_stored(float *sample, const Codec *codec, const void *stored, ValueType type,
                         uint64_t noise_key);

// Between one sample's values and its stored axis order, in numbers of `type`.
void codec_values_from_stored(double *values, const Codec *codec, const void *stored,
                              ValueType type);
void codec_values_to_stored(void *stored, const Codec *codec, const double *values, ValueType type);

// Where value `index` of a sample is in its stored axis order.
size_t codec_stored_position(const Codec *codec, size_t index);

// Encoded conditions [count x condition_width], distributed as in the training data, for samples
// first..first+count. Does nothing if there is no condition.
void codec_draw_conditions(float *conditions, const Codec *codec, uint64_t seed, uint64_t first,
                           size_t count);

// Lines that say how the data is read. Unless `in_full`, long lists are cut short.
Status codec_describe(Pool *pool, const char **text, const Codec *codec, bool in_full);
