// A large sum over the nodes, cut into pieces that TCP sends without a handshake. Many pieces
// travel at once, which hides their latency. Private to this folder, and for the first rank of a
// node.
//
// These functions give MPI's error codes, so that any thread may call them in its turn.
#pragma once

#include <mpi.h>

#include "base/numbers.h"

// Open MPI sends up to 64 KiB over TCP without a handshake. A handshake queues behind the data that
// is going the other way, so with larger messages the two directions of a link often take turns.
enum { EAGER_FLOATS = 15000 };

// MPI_Allreduce sends at most half of its array at a time. MPI_Iallreduce does so from this many
// nodes on, and among fewer it sends the whole.
enum { LARGEST_PIECE = 2 * EAGER_FLOATS, FEWEST_NODES_THAT_HALVE = 4 };

enum { PIECES_IN_FLIGHT = 32 };

typedef struct {
    MPI_Request request;
    // A copy, because Open MPI sends a piece that is summed in place whole, up and down a tree.
    float terms[LARGEST_PIECE];
} Flight;

typedef struct {
    float *values;
    size_t count, piece;
    size_t posted, finished;          // pieces
    Flight flights[PIECES_IN_FLIGHT]; // piece p is in flight p % PIECES_IN_FLIGHT
} PiecewiseSum;

// Replaces `values` with their sum over the nodes, by the time that piecewise_sum_finish() returns.
int piecewise_sum_start(PiecewiseSum *sum, float *values, size_t count);

// Moves what can be moved without waiting.
int piecewise_sum_advance(PiecewiseSum *sum);

int piecewise_sum_finish(PiecewiseSum *sum);
