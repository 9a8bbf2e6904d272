#include "scaling/study.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/numbers.h"
#include "metric/line.h"

enum { MOST_RANKS = 1 << 24 };

static const char *const keys[QUANTITY_COUNT] = {
    "step_ms",    "compute_ms", "communication_ms", "waiting_ms", "data_ms",
    "small_sums", "overlap_mb", "overlap_ms",       "latency_us", "link_gbits"};

typedef struct {
    Study *studies;
    size_t count, capacity;
} Studies;

static Status parse_point(ScalingPoint *point, json_t *result) {
    json_error_t error;
    Layout *layout = &point->layout;
    int oversubscribed;
    if (json_unpack_ex(result, &error, 0, "{si si si si sb}", "threads", &layout->threads, "ranks",
                       &layout->ranks, "hosts", &layout->hosts, "batch", &layout->batch,
                       "oversubscribed", &oversubscribed))
        return FAIL("%s", error.text);
    point->oversubscribed = oversubscribed;
    for (int i = 0; i < QUANTITY_COUNT; i++) {
        if (json_unpack_ex(result, &error, 0, "{sF}", keys[i], &point->values[i]))
            return FAIL("%s", error.text);
        if (point->values[i] < 0) return FAIL("%s is negative", keys[i]);
    }
    if (point->values[STEP_MS] == 0 || layout->batch < 1 || layout->threads < 1 ||
        layout->hosts < 1 || layout->hosts > layout->ranks ||
        layout->ranks > MOST_RANKS / layout->threads ||
        (layout->hosts > 1 && point->values[LINK_GBITS] == 0))
        return FAIL("its time, link, batch, ranks, threads or hosts cannot be right");
    return OK;
}

static bool is_name_taken(const Studies *all, const char *name) {
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->studies[i].name, name) == 0) return true;
    return false;
}

// A workload may be the path of the user's data.
static Status name_study(Pool *pool, const char **name, const Studies *all, const char *workload) {
    const char *plain;
    while (*workload && !isalnum((unsigned char)*workload))
        workload++;
    TRY(pool_format(pool, &plain, "%.100s", *workload ? workload : "data"));
    for (char *letter = (char *)plain; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && *letter != '.') *letter = '-';
    *name = plain;
    for (int number = 2; is_name_taken(all, *name); number++)
        TRY(pool_format(pool, name, "%s-%d", plain, number));
    return OK;
}

static Status find_study(Pool *pool, Study **study, Studies *all, json_t *result) {
    json_error_t error;
    Study found = {0};
    const char *workload, *loss;
    double norm_group;
    if (json_unpack_ex(result, &error, 0, "{ss ss sF sF sF sF}", "workload", &workload, "loss",
                       &loss, "norm_group", &norm_group, "critic_steps", &found.critic_steps,
                       "generator_parameters", &found.generator_parameters, "critic_parameters",
                       &found.critic_parameters))
        return FAIL("%s", error.text);
    // Results from before Muon lack these.
    if (json_unpack_ex(result, &error, 0, "{s?F s?F}", "generator_directions",
                       &found.generator_directions, "critic_directions", &found.critic_directions))
        return FAIL("%s", error.text);
    if (found.critic_steps < 1 || found.generator_parameters < 1 || found.critic_parameters < 1 ||
        found.generator_directions < 0 || found.critic_directions < 0)
        return FAIL("its critic steps or parameters cannot be right");
    TRY(pool_format(pool, &found.identity, "%s %s %.0f %.0f %.0f %.0f %.0f", workload, loss,
                    norm_group, found.critic_steps, found.generator_parameters,
                    found.critic_parameters, found.generator_directions + found.critic_directions));
    for (size_t i = 0; i < all->count; i++) {
        *study = &all->studies[i];
        if (strcmp((*study)->identity, found.identity) == 0) return OK;
    }
    TRY(name_study(pool, &found.name, all, workload));
    TRY(POOL_GROW(pool, &all->studies, &all->capacity, all->count + 1));
    *study = &all->studies[all->count++];
    **study = found;
    return OK;
}

static void release_json(void *value) {
    json_decref(value);
}

static Status read_result(Pool *pool, Studies *all, FILE *file) {
    SCOPED_POOL(scratch);
    json_error_t error;
    Study *study;
    json_t *result = json_loadf(file, JSON_DISABLE_EOF_CHECK, &error);
    if (!result) return FAIL("%s", error.text);
    TRY(pool_adopt(&scratch, result, release_json));
    TRY(find_study(pool, &study, all, result));
    TRY(POOL_GROW(pool, &study->points, &study->capacity, study->count + 1));
    return parse_point(&study->points[study->count++], result);
}

static Status read_file(Pool *pool, Studies *all, const char *path) {
    SCOPED_POOL(scratch);
    FILE *file;
    size_t results = 0;
    if (path_is_folder(path)) TRY(pool_format(&scratch, &path, "%s/bench.jsonl", path));
    TRY(file_open(&scratch, &file, path, "re"));
    for (int letter; (letter = getc(file)) != EOF;) {
        if (letter != '{' || ungetc(letter, file) == EOF) continue;
        results++;
        TRY(status_in(read_result(pool, all, file),
                      "result %zu of %s is not from `wgan_dist bench --json`", results, path));
    }
    if (ferror(file)) return FAIL_ERRNO("cannot read %s", path);
    return results ? OK : FAIL("%s holds no results of `wgan_dist bench --json`", path);
}

static int by_layout(const void *first, const void *second) {
    const ScalingPoint *p = first, *q = second;
    const Layout a = p->layout, b = q->layout;
    const int differences[] = {a.threads - b.threads, a.ranks - b.ranks, a.hosts - b.hosts,
                               a.batch - b.batch, p->oversubscribed - q->oversubscribed};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i]) return differences[i];
    return 0;
}

// `sorted` has room for `count` values.
static ScalingPoint merge(const ScalingPoint *repeats, size_t count, double *sorted) {
    ScalingPoint point = *repeats;
    point.repeats = count;
    for (int i = 0; i < QUANTITY_COUNT; i++) {
        line_sort_present(sorted, &repeats->values[i], count, sizeof *repeats / sizeof(double));
        point.values[i] = (sorted[count / 2] + sorted[(count - 1) / 2]) / 2;
        if (i != STEP_MS) continue;
        point.fastest_ms = sorted[0];
        point.slowest_ms = sorted[count - 1];
    }
    return point;
}

static Status merge_repeats(Study *study) {
    SCOPED_POOL(scratch);
    ScalingPoint *points = study->points;
    double *sorted;
    size_t merged = 0;
    TRY(POOL_ALLOC(&scratch, &sorted, study->count));
    qsort(points, study->count, sizeof *points, by_layout);
    for (size_t first = 0, end = 0; first < study->count; first = end) {
        while (end < study->count && by_layout(&points[first], &points[end]) == 0)
            end++;
        points[merged++] = merge(&points[first], end - first, sorted);
    }
    study->count = merged;
    return OK;
}

Status studies_read(Pool *pool, Study **studies, size_t *count, const char *const *paths,
                    size_t path_count) {
    Studies all = {0};
    for (size_t i = 0; i < path_count; i++)
        TRY(read_file(pool, &all, paths[i]));
    for (size_t i = 0; i < all.count; i++)
        TRY(merge_repeats(&all.studies[i]));
    *studies = all.studies;
    *count = all.count;
    return OK;
}
