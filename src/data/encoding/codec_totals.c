#include "data/encoding/codec_totals.h"

Status codec_find_amounts(Pool *pool, FieldTraits *traits, const Codec *codec) {
    const size_t channels = amount_channels(&codec->form);
    if (codec->transform_count != channels || codec->form.masked) return OK;
    for (size_t channel = 0; channel < channels; channel++)
        if (!transform_has_amounts(&codec->transforms[channel])) return OK;
    TRY(POOL_ALLOC(pool, &traits->scales, channels));
    for (size_t channel = 0; channel < channels; channel++)
        traits->scales[channel] = transform_amount_scale(&codec->transforms[channel]);
    return POOL_ALLOC(pool, &traits->totals, channels);
}

static TotalKind total_kind(const Codec *codec, size_t channel) {
    const FieldTraits *traits = codec->form.traits;
    return traits && traits->totals ? traits->totals[channel].kind : TOTAL_FREE;
}

Transform codec_decoding(const Codec *codec, size_t channel) {
    Transform transform = codec->transforms[channel];
    const double range = transform.high - transform.low;
    if (total_is_exact(total_kind(codec, channel))) {
        transform.high += range * (double)codec->value_count;
    } else if (codec->form.traits && codec->form.traits->has_open_ends) {
        // Values that were all of one sign keep it.
        transform.low =
            fmax(transform.low - range / 2, transform.low < 0 ? -INFINITY : transform.low / 2);
        transform.high =
            fmin(transform.high + range / 2, transform.high > 0 ? INFINITY : transform.high / 2);
    }
    return transform;
}

// The cells of a sample along z, y and x. A flat one is a single line.
static void find_grid(size_t grid[MAX_AXES], const Codec *codec) {
    const SampleForm *form = &codec->form;
    grid[0] = grid[1] = 1;
    grid[2] = codec->value_count / codec->transform_count;
    for (int axis = 0; axis < form->axes; axis++)
        grid[MAX_AXES - form->axes + axis] = form->extent[axis];
}

void codec_total_block(size_t block[MAX_AXES], const Codec *codec) {
    const SampleForm *form = &codec->form;
    find_grid(block, codec);
    for (int axis = 0; has_total(form, TOTAL_GIVEN) && axis < form->axes; axis++)
        block[MAX_AXES - form->axes + axis] /= form->field.extent[axis];
}

// Each value takes up what rounding has left over from those before it in its block.
static void round_block(double *corner, const size_t *block, const size_t *grid, size_t channels,
                        double low) {
    double left_over = 0;
    for (size_t z = 0; z < block[0]; z++)
        for (size_t y = 0; y < block[1]; y++)
            for (size_t x = 0; x < block[2]; x++) {
                double *value = corner + ((z * grid[1] + y) * grid[2] + x) * channels;
                const double wanted = *value + left_over;
                *value = fmax(nearbyint(wanted), low);
                left_over = wanted - *value;
            }
}

void codec_round_to_totals(double *values, const Codec *codec) {
    const size_t channels = codec->transform_count;
    size_t grid[MAX_AXES], block[MAX_AXES];
    if (!has_exact_total(&codec->form)) return;
    find_grid(grid, codec);
    codec_total_block(block, codec);
    for (size_t channel = 0; channel < channels; channel++) {
        if (!total_is_exact(total_kind(codec, channel))) continue;
        for (size_t z = 0; z < grid[0]; z += block[0])
            for (size_t y = 0; y < grid[1]; y += block[1])
                for (size_t x = 0; x < grid[2]; x += block[2])
                    round_block(values + ((z * grid[1] + y) * grid[2] + x) * channels + channel,
                                block, grid, channels, codec->transforms[channel].low);
    }
}
