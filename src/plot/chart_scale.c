#include "plot/chart_scale.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

static bool starts_letter(char byte) {
    return (byte & 0xc0) != 0x80; // in UTF-8
}

size_t text_letters(const char *text) {
    size_t letters = 0;
    for (; *text; text++)
        letters += starts_letter(*text);
    return letters;
}

void text_shorten(char out[TICK_BYTES], const char *text, size_t letters) {
    const bool fits = text_letters(text) <= letters && strlen(text) < TICK_BYTES;
    size_t bytes = min_size(strlen(text), TICK_BYTES - (fits ? 1 : sizeof "…"));
    do {
        while (bytes && !starts_letter(text[bytes]))
            bytes--;
        snprintf(out, TICK_BYTES, "%.*s%s", (int)bytes, text, fits ? "" : "…");
    } while (text_letters(out) > letters && bytes--);
}

static void add_tick(Scale *scale, double value, int digits) {
    const double place = scale->log ? log10(value) : value;
    const double slack = 1e-9 * (scale->high - scale->low);
    if (scale->tick_count == MAX_TICKS || place < scale->low - slack || place > scale->high + slack)
        return;
    Tick *tick = &scale->ticks[scale->tick_count++];
    tick->value = value;
    snprintf(tick->text, sizeof tick->text, "%.*g", digits, value);
    char *exponent = strchr(tick->text, 'e'); // 1e-05 reads better as 1e-5
    if (exponent) snprintf(exponent, 8, "e%d", (int)floor(log10(fabs(value)) + 1e-9));
}

// Multiples of 1, 2 or 5 times a power of ten.
static void add_round_ticks(Scale *scale, double low, double high, int wanted) {
    const double rough = (high - low) / wanted, power = pow(10, floor(log10(rough)));
    const double step = power * (rough > 7 * power     ? 10
                                 : rough > 3 * power   ? 5
                                 : rough > 1.4 * power ? 2
                                                       : 1);
    const double digits = 2 + log10(fmax(fabs(low), fabs(high)) / step);
    for (int i = 0; i < MAX_TICKS; i++)
        add_tick(scale, (ceil(low / step) + i) * step + 0.0, fmax(6, digits));
}

static void add_log_ticks(Scale *scale, int wanted) {
    const double decades = scale->high - scale->low;
    if (decades < 0.8) {
        add_round_ticks(scale, pow(10, scale->low), pow(10, scale->high), wanted);
        return;
    }
    const int stride = ceil(decades / (wanted + 1));
    for (int power = stride * (int)floor(scale->low / stride); power <= scale->high;
         power += stride) {
        add_tick(scale, pow(10, power), 6);
        if (decades > 2.2) continue;
        add_tick(scale, 2 * pow(10, power), 6);
        add_tick(scale, 5 * pow(10, power), 6);
    }
}

static void choose_range(Scale *scale, const Axis *axis, double least, double most) {
    const bool is_fixed = axis->low < axis->high;
    if (least > most) least = most = 1;
    double low = is_fixed ? axis->low : least, high = is_fixed ? axis->high : most;
    if (axis->log) {
        low = log10(low);
        high = log10(high);
    }
    if (!is_fixed) {
        const bool rests_on_zero = axis->from_zero && !axis->log && low >= 0;
        if (rests_on_zero) low = 0;
        const bool is_flat = high - low <= 1e-13 * fabs(high);
        const double margin = !is_flat ? 0.04 * (high - low) : high != 0 ? 0.1 * fabs(high) : 1;
        low -= rests_on_zero ? 0 : margin;
        high += margin;
    }
    scale->low = axis->names ? -0.5 : low;
    scale->high = axis->names ? axis->count - 0.5 : high;
}

void scale_fit(Scale *scale, const Axis *axis, double least, double most, int ticks_wanted) {
    *scale = (Scale){.log = axis->log};
    choose_range(scale, axis, least, most);
    if (axis->names) {
        for (size_t i = 0; i < axis->count; i += divide_up(axis->count, MAX_TICKS)) {
            scale->ticks[scale->tick_count].value = i;
            text_shorten(scale->ticks[scale->tick_count++].text, axis->names[i], 16);
        }
    } else if (axis->ticks) {
        for (size_t i = 0; i < axis->count; i++)
            add_tick(scale, axis->ticks[i], 6);
    } else if (axis->log) {
        add_log_ticks(scale, ticks_wanted);
    } else {
        add_round_ticks(scale, scale->low, scale->high, ticks_wanted);
    }
}

double scale_pixel(const Scale *scale, double value) {
    const double share =
        ((scale->log ? log10(value) : value) - scale->low) / (scale->high - scale->low);
    return scale->start + share * (scale->stop - scale->start);
}
