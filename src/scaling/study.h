// The results of `bench --json`, sorted into experiments, with the repeats of each point merged.
#pragma once

#include <stdbool.h>

#include "base/pool.h"

typedef struct {
    int threads, ranks, hosts, batch;
} Layout;

// Times are in milliseconds a step.
typedef enum {
    STEP_MS,
    COMPUTE_MS,
    COMMUNICATION_MS,
    WAITING_MS,
    DATA_MS,
    SMALL_SUMS,
    OVERLAP_MB, // of the gradients, sent while the ranks computed
    OVERLAP_MS, // how long they computed meanwhile
    LATENCY_US,
    LINK_GBITS,
    QUANTITY_COUNT
} Quantity;

typedef struct {
    Layout layout;
    double values[QUANTITY_COUNT]; // medians over the repeats
    double fastest_ms, slowest_ms; // of the repeats
    size_t repeats;                // 0 for a prediction
    bool oversubscribed;
} ScalingPoint;

// One experiment, whatever its batch.
typedef struct {
    const char *name; // unique, and safe as a file name or in a spreadsheet
    const char *identity;
    double critic_steps, generator_parameters, critic_parameters;
    double generator_directions, critic_directions; // the floats that Muon sums after the gradients
    ScalingPoint *points;                           // ordered by layout
    size_t count, capacity;
} Study;

// Text between the JSON objects, as in a job's log, is passed over.
Status studies_read(Pool *pool, Study **studies, size_t *count, const char *const *paths,
                    size_t path_count);

// Real samples a second.
static inline double point_throughput(const Study *study, const ScalingPoint *point) {
    return 1e3 * study->critic_steps * point->layout.batch / point->values[STEP_MS];
}
