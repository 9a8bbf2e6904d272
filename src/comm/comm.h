// The ranks of the job. Until comm_start(), and in a process that no launcher started, there is
// one rank and MPI is never called. Everything here that returns a Status is collective.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/numbers.h"
#include "base/pool.h"

Status comm_start(void);
Status comm_finish(void);

int comm_rank(void);
int comm_size(void);

// This rank's part of 0..total.
Range comm_share(size_t total);

Status comm_barrier(void);
Status comm_sum(double *values, size_t count);
Status comm_min(double *values, size_t count);
Status comm_max(double *values, size_t count);
Status comm_broadcast(void *data, size_t bytes, int root);

// Points every other rank's `*address` at a copy of rank 0's `bytes`, or at NULL if there are none.
Status comm_broadcast_block(Pool *pool, void *address, size_t bytes);

// These give every rank rank 0's text, which may be NULL, and its list of texts.
Status comm_broadcast_text(Pool *pool, const char **text);
Status comm_broadcast_texts(Pool *pool, const char ***texts, size_t *count);

// Gives rank 0 the bytes of rank `sender`. Other ranks may pass by.
Status comm_pass_to_first(Pool *pool, const char **bytes, size_t *length, int sender);

// `items` has `total` items, of which each rank has filled its comm_share(). Fills in the rest.
Status comm_gather_shares(void *items, size_t total, size_t item_bytes);

// Gives every rank the status and message of the lowest rank that failed. Call it after work that
// only some ranks do, or that may fail on only some.
Status comm_agree(Status status);

// Seconds that this rank has spent in MPI so far, and the part of them that it waited at barriers.
double comm_seconds(void);
double comm_waiting_seconds(void);

// Calls of comm_sum() so far.
uint64_t comm_sum_count(void);

// How often this rank has entered or left MPI, and so odd while it is inside. For any thread.
uint64_t comm_crossings(void);

// The first line of the MPI library's name and version.
const char *comm_library(void);
