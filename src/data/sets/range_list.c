#include "data/sets/range_list.h"

#include <stdlib.h>
#include <string.h>

#include "comm/comm.h"

Status range_list_add(RangeList *list, Range range) {
    if (range.count == 0) return OK;
    Range *last = list->count ? &list->ranges[list->count - 1] : NULL;
    if (last && range.first <= range_end(*last)) {
        last->count = max_size(range_end(*last), range_end(range)) - last->first;
        return OK;
    }
    TRY(POOL_GROW(list->pool, &list->ranges, &list->capacity, list->count + 1));
    list->ranges[list->count++] = range;
    return OK;
}

static int compare_starts(const void *a, const void *b) {
    const Range *left = a, *right = b;
    if (left->first == right->first) return 0;
    return left->first < right->first ? -1 : 1;
}

Status range_list_unite(RangeList *list) {
    double longest = (double)list->count;
    TRY(comm_max(&longest, 1));
    const size_t each = (size_t)longest, total = each * comm_size();
    if (each == 0) return OK;
    Range *all; // [ranks][each], padded with empty ranges
    TRY(POOL_ALLOC(list->pool, &all, total));
    if (list->count) memcpy(all + each * comm_rank(), list->ranges, list->count * sizeof *all);
    TRY(comm_gather_shares(all, comm_size(), each * sizeof *all));
    qsort(all, total, sizeof *all, compare_starts);
    list->count = 0;
    for (size_t i = 0; i < total; i++)
        TRY(range_list_add(list, all[i]));
    return OK;
}

Status range_list_complement(RangeList *rest, const RangeList *list, size_t total) {
    size_t next = 0;
    for (size_t i = 0; i < list->count; i++) {
        TRY(range_list_add(rest, (Range){next, list->ranges[i].first - next}));
        next = range_end(list->ranges[i]);
    }
    return range_list_add(rest, (Range){next, total - next});
}
