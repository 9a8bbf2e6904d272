// The spanning tree of the network simplex method, for moving mass from sources to sinks.
// Nodes are the sources, then the sinks, then a root. At the start all mass passes through the
// root, at a price that makes every direct route better.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

typedef struct {
    int source, sink; // nodes
    float cost;
} Route;

typedef struct {
    int sources, root;
    int *parent;
    int64_t *flow;     // between a node and its parent, always from the source to the sink
    double *potential; // the routes in the tree have no reduced cost
    // In `order`, a node at `place` is followed by the rest of its subtree, `size` nodes in all.
    int *order, *place, *size;
    int *scratch;
} Basis;

// Each source holds `sinks` units of mass, and each sink takes `sources`.
Status basis_create(Pool *pool, Basis *basis, int sources, int sinks, double highest_cost);

// What sending one unit along the route would add to the total cost.
static inline double reduced_cost(const Basis *basis, Route route) {
    return route.cost + basis->potential[route.source] - basis->potential[route.sink];
}

// Sends as much as possible along a route of negative reduced cost, which joins the tree.
void basis_pivot(Basis *basis, Route route);
