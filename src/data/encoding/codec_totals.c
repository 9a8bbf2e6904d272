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
    const TotalKind kind = total_kind(codec, channel);
    const double range = transform.high - transform.low;
    if (kind == TOTAL_CONSTANT || kind == TOTAL_GIVEN) {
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

// Each value takes up what rounding has left over from those before it.
void codec_round_to_totals(double *values, const Codec *codec) {
    const size_t channels = codec->transform_count;
    for (size_t channel = 0; channel < channels; channel++) {
        if (total_kind(codec, channel) != TOTAL_CONSTANT) continue;
        double left_over = 0;
        for (size_t i = channel; i < codec->value_count; i += channels) {
            const double wanted = values[i] + left_over;
            values[i] = fmax(nearbyint(wanted), codec->transforms[channel].low);
            left_over = wanted - values[i];
        }
    }
}
