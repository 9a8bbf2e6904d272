#include "plot/chart_scale.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

enum { USUAL_DIGITS = 6, LONGEST_NAME = 16 };
static const double rounding_slack = 1e-9;
// A log axis gets ticks as a linear one does below the first, and only powers of ten above the
// second.
static const double few_decades = 0.8, many_decades = 2.2;
static const double data_margin = 0.04; // of the data's range, at each end

static bool starts_letter(char byte) {
    return (byte & 0xc0) != 0x80; // in UTF-8
}

size_t text_letters(const char *text) {
    size_t letters = 0;
    for (; *text; text++)
        if (starts_letter(*text)) letters++;
    return letters;
}

void text_shorten(char out[TICK_BYTES], const char *text, size_t letters) {
    const bool fits = text_letters(text) <= letters && strlen(text) < TICK_BYTES;
    size_t bytes = min_size(strlen(text), TICK_BYTES - (fits ? 1 : sizeof "…"));
    for (;; bytes--) {
        while (bytes && !starts_letter(text[bytes]))
            bytes--;
        snprintf(out, TICK_BYTES, "%.*s%s", (int)bytes, text, fits ? "" : "…");
        if (text_letters(out) <= letters || bytes == 0) return;
    }
}

static void add_tick(Scale *scale, double value, int digits) {
    const double place = scale->log ? log10(value) : value;
    const double slack = rounding_slack * (scale->high - scale->low);
    if (scale->tick_count == MAX_TICKS || place < scale->low - slack || place > scale->high + slack)
        return;
    Tick *tick = &scale->ticks[scale->tick_count++];
    tick->value = value;
    snprintf(tick->text, sizeof tick->text, "%.*g", digits, value);
    char *exponent = strchr(tick->text, 'e'); // 1e-05 reads better as 1e-5
    if (!exponent) return;
    snprintf(exponent, tick->text + sizeof tick->text - exponent, "e%d",
             (int)floor(log10(fabs(value)) + rounding_slack));
}

// The nearest of 1, 2 or 5 times a power of ten, by ratio.
static double round_step(double rough) {
    const double power = pow(10, floor(log10(rough)));
    if (rough > 7 * power) return 10 * power;
    if (rough > 3 * power) return 5 * power;
    return rough > 1.4 * power ? 2 * power : power;
}

static void add_round_ticks(Scale *scale, double low, double high, int wanted) {
    const double step = round_step((high - low) / wanted);
    const double digits = 2 + log10(fmax(fabs(low), fabs(high)) / step);
    for (int i = 0; i < MAX_TICKS; i++) // adding 0 turns -0 into 0
        add_tick(scale, (ceil(low / step) + i) * step + 0.0, fmax(USUAL_DIGITS, digits));
}

static void add_log_ticks(Scale *scale, int wanted) {
    const double decades = scale->high - scale->low;
    if (decades < few_decades) {
        add_round_ticks(scale, pow(10, scale->low), pow(10, scale->high), wanted);
        return;
    }
    const int stride = ceil(decades / (wanted + 1));
    for (int power = stride * (int)floor(scale->low / stride); power <= scale->high;
         power += stride) {
        add_tick(scale, pow(10, power), USUAL_DIGITS);
        if (decades > many_decades) continue;
        add_tick(scale, 2 * pow(10, power), USUAL_DIGITS);
        add_tick(scale, 5 * pow(10, power), USUAL_DIGITS);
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
        double margin = data_margin * (high - low);
        if (is_flat) margin = high != 0 ? 0.1 * fabs(high) : 1;
        if (!rests_on_zero) low -= margin;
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
            text_shorten(scale->ticks[scale->tick_count++].text, axis->names[i], LONGEST_NAME);
        }
    } else if (axis->ticks) {
        for (size_t i = 0; i < axis->count; i++)
            add_tick(scale, axis->ticks[i], USUAL_DIGITS);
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
