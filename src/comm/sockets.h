// How the ranks of a node lie on the sockets of its host. Memory on another socket is slower to
// read, so gradients are summed within each socket first.
#pragma once

#include "base/pool.h"

// Some of a node's ranks, in rising order.
typedef struct {
    const int *ranks;
    int count;
} Ranks;

typedef struct {
    Ranks mates;  // on this rank's socket
    int place;    // of this rank among them
    Ranks firsts; // the first rank of each socket
} Sockets;

// Collective. A rank belongs to the socket of the first core that it may use, so ranks that are not
// bound to cores count as one socket.
Status sockets_find(Pool *pool, Sockets *sockets);
