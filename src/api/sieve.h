// The rows of a seed's sequence that meet some tests, in order. All ranks search together, and the
// rows, like any refusal, do not depend on how many they are. Everything here is collective.
#pragma once

#include "data/sets/where.h"
#include "train/model.h"

typedef struct Sieve Sieve;

typedef struct {
    const Model *model;
    const Where *where;
    const double *label; // the condition of every row, or NULL to draw them
    uint64_t seed;
    Range wanted; // among the rows that meet the tests
} SievePlan;

// Refuses tests that cannot be met, and passes over the rows before the wanted ones.
Status sieve_create(Pool *pool, Sieve **sieve, SievePlan plan);

// Moves on by `count` rows, and gives this rank those that are `mine` among them, as values.
Status sieve_take(Sieve *sieve, double *values, size_t count, Range mine);

// How many rows of the sequence it took to find those that have been taken or passed over.
uint64_t sieve_rows_tried(const Sieve *sieve);
