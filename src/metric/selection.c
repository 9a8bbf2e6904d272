#include "metric/selection.h"

#include <math.h>

#include "base/numbers.h"
#include "metric/line.h"
#include "metric/wording.h"

Status quantiles_find(Quantiles *quantiles, size_t wanted, const Condition *condition,
                      const double *conditions, size_t count, size_t part) {
    SCOPED_POOL(scratch);
    double *sorted, above = -INFINITY;
    TRY(POOL_ALLOC(&scratch, &sorted, count));
    count = line_sort_present(sorted, conditions + part, count, condition_value_count(condition));
    quantiles->count = 0;
    for (size_t i = 1, first = 0; first < count; i++) {
        size_t end = divide_up(i * count, wanted);
        if (end <= first) continue; // its samples equal those of the range before
        while (end < count && sorted[end] == sorted[end - 1])
            end++;
        const double up_to = end < count ? sorted[end - 1] : INFINITY;
        quantiles->middles[quantiles->count] = sorted[(first + end) / 2];
        quantiles->each[quantiles->count++] = (Selection){part, above, up_to};
        above = up_to;
        first = end;
    }
    return OK;
}

Status selection_describe(Pool *pool, const char **text, const Condition *condition,
                          Selection selection) {
    const Figure above = figure_of(selection.above), up_to = figure_of(selection.up_to);
    if (condition->classes && selection.part == 0)
        return pool_format(pool, text, "%s", condition->class_names[(size_t)selection.up_to]);
    if (isinf(selection.above) && isinf(selection.up_to))
        return pool_format(pool, text, "anything");
    if (isinf(selection.above)) return pool_format(pool, text, "up to %s", up_to.text);
    if (isinf(selection.up_to)) return pool_format(pool, text, "above %s", above.text);
    return pool_format(pool, text, "%s to %s", above.text, up_to.text);
}
