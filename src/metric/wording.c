#include "metric/wording.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

Figure figure_with_digits(double value, int digits) {
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*g", digits, value);
    const double rounded = strtod(figure.text, NULL);
    if (!(fabs(rounded) < 1e9) || rounded != round(rounded)) return figure;
    const char *sign = rounded < 0 ? "-" : "";
    const int whole = (int)fabs(rounded);
    const int millions = whole / 1000000, thousands = whole / 1000 % 1000, ones = whole % 1000;
    if (millions)
        snprintf(figure.text, sizeof figure.text, "%s%d,%03d,%03d", sign, millions, thousands,
                 ones);
    else if (thousands)
        snprintf(figure.text, sizeof figure.text, "%s%d,%03d", sign, thousands, ones);
    else
        snprintf(figure.text, sizeof figure.text, "%s%d", sign, ones);
    return figure;
}

Figure figure_of(double value) {
    return figure_with_digits(value, 3);
}

Figure percent_of(double share) {
    Figure figure;
    const bool is_nearly_all = share > 0.99 && share < 1;
    snprintf(figure.text, sizeof figure.text,
             share < 0.1     ? "%.2g%%"
             : is_nearly_all ? "%.1f%%"
                             : "%.0f%%",
             100 * share);
    return figure;
}
