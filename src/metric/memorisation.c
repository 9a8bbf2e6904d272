#include "metric/memorisation.h"

#include <math.h>

#include "comm/comm.h"
#include "kernel/random.h"
#include "metric/line.h"
#include "metric/pairwise.h"

enum {
    MOST_SEARCHED = 1000000,
    MOST_QUERIES = 2000,
    MEDIAN_QUERIES = 500,
    PIECE = 2048,
    MOST_VALUES = 1 << 28
};

enum { LONGEST_UNSKETCHED = 1024, SKETCH = 384 };

static const double TIE = 1.0001;     // equal distances may be rounded differently
static const double SURE = 4;         // standard errors
static const double NOTABLE = 0.1;    // share of copies
static const double VERY_NEAR = 0.25; // of the distance between real samples
static const double MANY_NEIGHBOURS = 8;
static const double MUCH_NEARER = 0.5, NEAREST_SHARE = 0.02;
static const double FEWEST_NEAR_COPIES = 20, NEAR_COPY_SHARE = 0.05;

// The real samples nearest to one query. Tables have many rows that are equal.
typedef struct {
    double distance;
    size_t ties, index; // of the first of them
} Nearest;

typedef struct {
    SampleSet queries;
    Points points;    // of those, as they are compared
    bool is_training; // so that a query must not find itself
    Nearest *in_training, *in_held_out;
} Search;

typedef struct {
    Nearest *nearest;
    const size_t *selves; // of each query, or NULL
    size_t first_target;
} Scan;

static void scan_row(void *context, size_t query, const float *distances, size_t count) {
    const Scan *scan = context;
    Nearest nearest = scan->nearest[query];
    for (size_t j = 0; j < count; j++) {
        const size_t index = scan->first_target + j;
        if (distances[j] > nearest.distance * TIE) continue;
        if (scan->selves && scan->selves[query] == index) continue;
        if (distances[j] * TIE < nearest.distance) nearest = (Nearest){distances[j], 0, index};
        nearest.ties++;
    }
    scan->nearest[query] = nearest;
}

// Long samples are summed, with random signs, into SKETCH values. That keeps a distance to within a
// few percent, and a copy as near as it was, at a fraction of the search's cost.
static Status sketch(Pool *pool, Points *sketched, Points points) {
    SCOPED_POOL(scratch);
    float *values, *signs;
    *sketched = points;
    if (points.features <= LONGEST_UNSKETCHED) return OK;
    TRY(POOL_ALLOC(pool, &values, points.count * SKETCH));
    TRY(POOL_ALLOC(&scratch, &signs, points.features));
    random_normal(signs, (RandomStream){0, RANDOM_DIRECTIONS, 0}, 0, points.features);
    for (size_t f = 0; f < points.features; f++)
        signs[f] = copysignf(1, signs[f]);
#pragma omp parallel for
    for (size_t i = 0; i < points.count; i++)
        for (size_t first = 0; first < points.features; first += SKETCH)
            for (size_t f = 0; f < min_size(SKETCH, points.features - first); f++)
                values[i * SKETCH + f] += signs[first + f] * point_at(points, i)[first + f];
    *sketched = (Points){values, points.count, SKETCH};
    return OK;
}

// For this rank's share of the queries.
static Status scan_targets(Nearest *nearest, const Search *search, const size_t *selves,
                           Points targets, size_t first_target) {
    const Range share = comm_share(search->points.count);
    Scan scan = {nearest + share.first, selves ? selves + share.first : NULL, first_target};
    return pairwise_visit(points_part(search->points, share.first, share.count), targets, scan_row,
                          &scan);
}

static Status scan_training(Search *searches, size_t count, const SampleSet *piece, size_t first) {
    SCOPED_POOL(scratch);
    Points targets;
    TRY(sketch(&scratch, &targets, sample_set_points(piece)));
    for (Search *search = searches; search < searches + count; search++)
        TRY(scan_targets(search->in_training, search,
                         search->is_training ? search->queries.indices : NULL, targets, first));
    return OK;
}

static Status search_create(Pool *pool, Search *search, const SampleSet *queries,
                            bool is_training) {
    *search =
        (Search){.queries = sample_set_part(queries, 0, MOST_QUERIES), .is_training = is_training};
    TRY(sketch(pool, &search->points, sample_set_points(&search->queries)));
    TRY(POOL_ALLOC(pool, &search->in_training, search->queries.count));
    TRY(POOL_ALLOC(pool, &search->in_held_out, search->queries.count));
    for (size_t i = 0; i < search->queries.count; i++)
        search->in_training[i].distance = search->in_held_out[i].distance = INFINITY;
    return OK;
}

// Searches all of the training data or, past a limit, pieces from all over it.
static Status search_training(size_t *searched, Search *searches, size_t count, Dataset *training) {
    SCOPED_POOL(pool);
    const Space *space = searches[0].queries.space;
    const size_t total = dataset_count(training), piece = min_size(PIECE, sample_set_limit(space));
    const size_t most = min_size(MOST_SEARCHED, max_size(piece, MOST_VALUES / space->features));
    SampleSet targets;
    double *values;
    TRY(sample_set_create(&pool, &targets, space, piece));
    TRY(POOL_ALLOC(&pool, &values, space->codec->value_count));
    for (size_t first = 0; first < total; first += piece * divide_up(total, max_size(most, 1))) {
        targets.count = min_size(piece, total - first);
        *searched += targets.count;
        for (size_t i = 0; i < targets.count; i++) {
            TRY(dataset_read_values(training, values, NULL, first + i, 1));
            sample_set_put(&targets, i, values);
        }
        TRY(scan_training(searches, count, &targets, first));
    }
    for (Search *search = searches; search < searches + count; search++)
        TRY(comm_gather_shares(search->in_training, search->queries.count, sizeof(Nearest)));
    return OK;
}

static Status search_held_out(Search *search, Points held_out) {
    TRY(scan_targets(search->in_held_out, search, NULL, held_out, 0));
    return comm_gather_shares(search->in_held_out, search->queries.count, sizeof(Nearest));
}

static double share_nearer_training(const Search *search) {
    double sum = 0;
    for (size_t i = 0; i < search->queries.count; i++) {
        const Nearest training = search->in_training[i], held_out = search->in_held_out[i];
        const double reach = fmin(training.distance, held_out.distance) * TIE;
        const double for_training = training.distance <= reach ? training.ties : 0;
        const double for_held_out = held_out.distance <= reach ? held_out.ties : 0;
        sum += for_training / (for_training + for_held_out);
    }
    return sum / search->queries.count;
}

// Queries with one nearest neighbour are one piece of evidence. A collapsed model gives few.
static double independent_queries(const Search *search) {
    const size_t count = search->queries.count;
    const Nearest *training = search->in_training, *held_out = search->in_held_out;
    double equal_pairs = 0;
    for (size_t i = 0; i < count; i++) {
        const Nearest *nearer = training[i].distance <= held_out[i].distance ? training : held_out;
        for (size_t j = 0; j < count; j++)
            if (nearer[j].index == nearer[i].index) equal_pairs++;
    }
    return (double)count * count / equal_pairs;
}

// Of the distances to the training data, in the space's coordinates.
static double distance_quantile(const Search *search, double share) {
    double distances[MOST_QUERIES];
    for (size_t i = 0; i < search->queries.count; i++)
        distances[i] = search->in_training[i].distance;
    const size_t count = line_sort_present(distances, distances, search->queries.count, 1);
    return distances[(size_t)(share * count)];
}

static double median_distance(const Search *search) {
    return distance_quantile(search, 0.5) * search->queries.space->unit;
}

// How many different samples of one set have a generated sample within `reach`, and far nearer to
// them than to any of the other set.
static double count_hugged(const Nearest *in_one, const Nearest *in_other, size_t count,
                           double reach) {
    double hugged = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(in_one[i].distance < fmin(reach, MUCH_NEARER * in_other[i].distance))) continue;
        size_t first = 0; // of the samples that have this neighbour and lie as near
        while (in_one[first].index != in_one[i].index || !(in_one[first].distance < reach))
            first++;
        if (first == i) hugged++;
    }
    return hugged;
}

// Some copies among many samples move neither a median nor, in many dimensions, the share that is
// nearer to training data. But they lie far nearer to it than even the nearest held-out samples do.
static bool has_near_copies(const Search *generated, const Search *held_out, double training_odds) {
    const size_t count = generated->queries.count;
    const double reach = MUCH_NEARER * distance_quantile(held_out, NEAREST_SHARE);
    const double of_training =
        count_hugged(generated->in_training, generated->in_held_out, count, reach);
    const double of_held_out =
        count_hugged(generated->in_held_out, generated->in_training, count, reach);
    return of_training >= fmax(FEWEST_NEAR_COPIES, NEAR_COPY_SHARE * count) &&
           of_training > SURE * training_odds * of_held_out;
}

// Chance is what the counts give or, if the held-out data lies elsewhere, what the training
// samples themselves get. Beside a far larger training set a few held-out samples are too rarely
// the nearest to tell much, so samples that lie very near the training data count as copies too.
static void conclude(Memorisation *result, const Search *generated, const Search *training,
                     const Search *held_out, size_t held_out_count) {
    const double by_count =
        (double)result->training_count / (result->training_count + held_out_count);
    const double chance = fmax(by_count, share_nearer_training(training));
    const double evidence = independent_queries(generated);
    const double error = sqrt(chance * (1 - chance) / evidence);
    result->distance = median_distance(generated);
    result->held_out_distance = median_distance(held_out);
    result->nearer_training = share_nearer_training(generated);
    result->chance = chance;
    const double excess = result->nearer_training - chance;
    result->copied = excess > 0 ? excess / (1 - chance) : 0;
    const double real_gap = fmin(result->held_out_distance, median_distance(training));
    result->copies =
        (excess > SURE * error && result->copied > NOTABLE) ||
        (result->distance < VERY_NEAR * real_gap && evidence > MANY_NEIGHBOURS) ||
        has_near_copies(generated, held_out, (double)result->training_count / held_out_count);
}

size_t memorisation_queries(size_t samples) {
    return 2 * min_size(samples, MOST_QUERIES) + min_size(samples, MEDIAN_QUERIES);
}

Status memorisation_measure(Memorisation *result, const SampleSet *generated,
                            const SampleSet *held_out, Dataset *training) {
    SCOPED_POOL(pool);
    SampleSet trained_on;
    Search searches[3];
    TRY(sample_set_read(&pool, &trained_on, generated->space, training,
                        (Range){0, dataset_count(training)},
                        min_size(MOST_QUERIES, generated->count), 0));
    TRY(search_create(&pool, &searches[0], generated, false));
    TRY(search_create(&pool, &searches[1], &trained_on, true));
    const SampleSet some_held_out = sample_set_part(held_out, 0, MEDIAN_QUERIES);
    TRY(search_create(&pool, &searches[2], &some_held_out, false));
    *result = (Memorisation){0};
    TRY(search_training(&result->training_count, searches, COUNT_OF(searches), training));
    Points unseen;
    TRY(sketch(&pool, &unseen, sample_set_points(held_out)));
    TRY(search_held_out(&searches[0], unseen));
    TRY(search_held_out(&searches[1], unseen));
    conclude(result, &searches[0], &searches[1], &searches[2], held_out->count);
    return OK;
}
