#include "config/field_traits.h"

#include <math.h>

const char *const trend_names[] = {"values", "sums", "totals", "quantiles", NULL};

size_t trend_term_count(const TrendBasis *basis) {
    const size_t pairs = basis->has_pairs ? basis->numbers * (basis->numbers - 1) / 2 : 0;
    return 1 + basis->classes + basis->numbers * (1 + basis->powers) + pairs;
}

void trend_terms(double *terms, const TrendBasis *basis, const float *condition,
                 size_t form_classes) {
    *terms++ = 1;
    for (size_t i = 0; i < basis->classes; i++)
        *terms++ = condition[i];
    for (size_t i = 0; i < basis->numbers; i++) {
        const float *numbers = condition + form_classes;
        const double bounded = tanh(numbers[i] / 2.0);
        double power = 1;
        *terms++ = numbers[i];
        for (size_t k = 0; k < basis->powers; k++)
            *terms++ = power *= bounded;
        for (size_t other = 0; basis->has_pairs && other < i; other++)
            *terms++ = bounded * tanh(numbers[other] / 2.0);
    }
}

bool has_total(const SampleForm *form, TotalKind kind) {
    if (!form->traits || !form->traits->totals) return false;
    for (size_t channel = 0; channel < amount_channels(form); channel++)
        if (form->traits->totals[channel].kind == kind) return true;
    return false;
}
