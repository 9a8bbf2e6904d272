#include "metric/spectrum.h"

#include <math.h>

#include "comm/comm.h"

enum { ENOUGH_VALUES = 1 << 22, FEWEST_SAMPLES = 16 };

// Equal bins round 1, 2, 3... times their width. The first takes all that is lower, but the mean.
static Bands equal_bins(const SampleForm *form) {
    Bands bins = {.count = min_size(longest_extent(form) / 2, MAX_BANDS)};
    for (size_t bin = 1; bin <= bins.count; bin++)
        bins.edges[bin] = (bin + 0.5) / (2.0 * bins.count);
    return bins;
}

Status spectrum_measure(Spectrum *spectrum, const Periodogram *periodogram, Points samples) {
    SCOPED_POOL(pool);
    const Bands bins = equal_bins(periodogram->form);
    const size_t count =
        min_size(samples.count, max_size(FEWEST_SAMPLES, ENOUGH_VALUES / samples.features));
    const Range share = comm_share(count);
    double *powers; // [count x bins]
    *spectrum = (Spectrum){.bins = bins.count};
    if (!bins.count) return OK;
    TRY(POOL_ALLOC(&pool, &powers, count * bins.count));
    TRY(periodogram_measure(powers + share.first * bins.count, periodogram, &bins,
                            points_part(samples, share.first, share.count)));
    TRY(comm_gather_shares(powers, count, bins.count * sizeof *powers));
    for (size_t bin = 0; bin < bins.count; bin++) {
        double mean = 0, variance = 0;
        for (size_t i = 0; i < count; i++)
            mean += powers[i * bins.count + bin] / count;
        for (size_t i = 0; i < count; i++)
            variance += pow(powers[i * bins.count + bin] - mean, 2) / count;
        spectrum->frequency[bin] = (bin + 1) / (2.0 * bins.count);
        spectrum->power[bin] = mean;
        spectrum->noise[bin] = mean > 0 ? sqrt(variance / count) / mean : 0;
    }
    return OK;
}

double spectrum_error(const Spectrum *spectrum, const Spectrum *reference) {
    double sum = 0, bins = 0;
    for (size_t bin = 0; bin < reference->bins; bin++) {
        if (!(reference->power[bin] > 0)) continue;
        sum += fabs(spectrum->power[bin] / reference->power[bin] - 1);
        bins++;
    }
    return sum / bins;
}

double spectrum_noise(const Spectrum *spectrum, const Spectrum *reference) {
    double sum = 0;
    for (size_t bin = 0; bin < reference->bins; bin++)
        sum += hypot(spectrum->noise[bin], reference->noise[bin]);
    return sum / reference->bins;
}
