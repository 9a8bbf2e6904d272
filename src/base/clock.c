#include "base/clock.h"

#include <math.h>
#include <stdio.h>

Duration duration_of(double seconds) {
    Duration duration;
    const long whole = lround(fmin(seconds, LONGEST_SECONDS));
    if (whole < 60)
        snprintf(duration.text, sizeof duration.text, "%lds", whole);
    else if (whole < 3600)
        snprintf(duration.text, sizeof duration.text, "%ldm%02lds", whole / 60, whole % 60);
    else
        snprintf(duration.text, sizeof duration.text, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
    return duration;
}
