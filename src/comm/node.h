// A node is a group of ranks that share memory: by default all the ranks of one host.
// Everything here that returns a Status is collective.
#pragma once

#include <stdint.h>

#include "base/numbers.h"
#include "base/pool.h"

Status node_start(void); // called by comm_start()

// Regroups each host into nodes of at most `ranks`, before any memory is shared.
Status node_limit_size(int ranks);

int node_rank(void); // rank 0 of the job is rank 0 of its node
int node_size(void);
int node_count(void);
int host_count(void);

// This rank's part of 0..total among the ranks of its node.
Range node_share(size_t total);

// POOL_ALLOC for one copy that every rank of the node sees. Releasing it is not collective.
#define NODE_ALLOC(pool, address, count) node_alloc(pool, address, count, sizeof **(address))
Status node_alloc(Pool *pool, void *address, size_t count, size_t element_bytes);

// What a rank of the node wrote before this, the others see after it.
Status node_barrier(void);

// Sums a shared array over the nodes, between two barriers.
Status node_sum_across(float *shared, size_t count);

// Sums a small array over the ranks of this host, however they are grouped into nodes.
Status host_sum(double *values, size_t count);
