#include "metric/basis.h"

#include <string.h>

Status basis_create(Pool *pool, Basis *basis, int sources, int sinks, double highest_cost) {
    const int root = sources + sinks, nodes = root + 1;
    *basis = (Basis){.sources = sources, .root = root};
    TRY(POOL_ALLOC(pool, &basis->parent, nodes));
    TRY(POOL_ALLOC(pool, &basis->flow, nodes));
    TRY(POOL_ALLOC(pool, &basis->potential, nodes));
    TRY(POOL_ALLOC(pool, &basis->order, nodes));
    TRY(POOL_ALLOC(pool, &basis->place, nodes));
    TRY(POOL_ALLOC(pool, &basis->size, nodes));
    TRY(POOL_ALLOC(pool, &basis->scratch, nodes));
    for (int node = 0; node < root; node++) {
        basis->parent[node] = root;
        basis->flow[node] = node < sources ? sinks : sources;
        basis->potential[node] = node < sources ? -highest_cost : highest_cost;
        basis->order[node + 1] = node;
        basis->place[node] = node + 1;
        basis->size[node] = 1;
    }
    basis->order[0] = root;
    basis->size[root] = nodes;
    return OK;
}

// The cycle that a route closes: up the tree from both of its ends to `apex`.
typedef struct {
    int apex;
    int leaving; // the node whose link to its parent runs dry first
    bool on_source_side;
    int64_t amount;
} Cycle;

// One unsigned comparison tests both ends of the subtree's places.
static bool holds(const Basis *basis, int ancestor, int node) {
    return (unsigned)(basis->place[node] - basis->place[ancestor]) <
           (unsigned)basis->size[ancestor];
}

// Of links that run dry together, the last one along the cycle from the apex leaves. That keeps
// the tree strongly feasible, so that pivots which move nothing cannot go round in circles.
static Cycle find_cycle(const Basis *basis, Route route) {
    Cycle cycle = {.amount = INT64_MAX};
    int node = route.source;
    for (; !holds(basis, node, route.sink); node = basis->parent[node])
        if (node < basis->sources && basis->flow[node] < cycle.amount)
            cycle = (Cycle){.leaving = node, .on_source_side = true, .amount = basis->flow[node]};
    const int apex = node;
    for (node = route.sink; node != apex; node = basis->parent[node])
        if (node >= basis->sources && basis->flow[node] <= cycle.amount)
            cycle = (Cycle){.leaving = node, .amount = basis->flow[node]};
    cycle.apex = apex;
    return cycle;
}

// Adds `amount` to the upward flow from `node` to `apex`.
static void send_up(Basis *basis, int node, int apex, int64_t amount) {
    for (; node != apex; node = basis->parent[node])
        basis->flow[node] += node < basis->sources ? amount : -amount;
}

static void grow_ancestors(Basis *basis, int node, int apex, int change) {
    for (; node != apex; node = basis->parent[node])
        basis->size[node] += change;
}

static int *append_nodes(int *end, const Basis *basis, int from, int to) {
    memcpy(end, basis->order + from, (to - from) * sizeof *end);
    return end + (to - from);
}

// Hangs the subtree of `top` from `anchor` by its node `handle`, turning round the links between
// `handle` and `top`. Leaves the subtree's new order in `scratch`.
static void rehang(Basis *basis, int top, int handle, int anchor, int64_t flow) {
    const int total = basis->size[top];
    int *end = basis->scratch;
    int done_from = basis->place[handle], done_to = done_from;
    for (int node = handle, above = anchor; above != top;) {
        const int from = basis->place[node], to = from + basis->size[node];
        const int old_parent = basis->parent[node];
        const int64_t old_flow = basis->flow[node];
        end = append_nodes(end, basis, from, done_from);
        end = append_nodes(end, basis, done_to, to);
        basis->size[node] = total - (done_to - done_from);
        basis->parent[node] = above;
        basis->flow[node] = flow;
        done_from = from;
        done_to = to;
        flow = old_flow;
        above = node;
        node = old_parent;
    }
}

// Takes the `count` nodes at `from` out of the order, and puts `scratch` in after `anchor`.
static void reorder(Basis *basis, int from, int count, int anchor) {
    int *restrict order = basis->order, *restrict place = basis->place;
    const int after = place[anchor] + 1;
    const int to = after <= from ? after : after - count;
    if (to < from)
        memmove(order + to + count, order + to, (from - to) * sizeof *order);
    else
        memmove(order + from, order + from + count, (to - from) * sizeof *order);
    memcpy(order + to, basis->scratch, count * sizeof *order);
    const int end = (to < from ? from : to) + count;
#pragma GCC unroll 4
    for (int i = to < from ? to : from; i < end; i++)
        place[order[i]] = i;
}

void basis_pivot(Basis *basis, Route route) {
    const double saving = -reduced_cost(basis, route);
    const Cycle cycle = find_cycle(basis, route);
    if (cycle.amount) {
        send_up(basis, route.source, cycle.apex, -cycle.amount);
        send_up(basis, route.sink, cycle.apex, cycle.amount);
    }
    const int handle = cycle.on_source_side ? route.source : route.sink;
    const int anchor = cycle.on_source_side ? route.sink : route.source;
    const int from = basis->place[cycle.leaving], count = basis->size[cycle.leaving];
    grow_ancestors(basis, basis->parent[cycle.leaving], cycle.apex, -count);
    grow_ancestors(basis, anchor, cycle.apex, count);
    rehang(basis, cycle.leaving, handle, anchor, cycle.amount);
    reorder(basis, from, count, anchor);
    const double shift = cycle.on_source_side ? saving : -saving;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        basis->potential[basis->scratch[i]] += shift;
}
