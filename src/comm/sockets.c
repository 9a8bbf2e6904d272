#include "comm/sockets.h"

#include <sched.h>
#include <stdlib.h>

#include "base/files.h"
#include "comm/node.h"

// Gives 0 where the system does not say.
static Status find_own_socket(double *socket) {
    SCOPED_POOL(scratch);
    cpu_set_t allowed;
    const char *path;
    char text[32];
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return FAIL_ERRNO("cannot read the CPU affinity");
    int core = 0;
    while (!CPU_ISSET(core, &allowed))
        core++;
    TRY(pool_format(&scratch, &path, "/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
                    core));
    file_read_start(text, sizeof text, path);
    *socket = strtod(text, NULL);
    return OK;
}

Status sockets_find(Pool *pool, Sockets *sockets) {
    SCOPED_POOL(scratch);
    double *socket_of; // each rank of the node
    int *mates, *firsts;
    TRY(NODE_ALLOC(&scratch, &socket_of, node_size()));
    TRY(POOL_ALLOC(pool, &mates, node_size()));
    TRY(POOL_ALLOC(pool, &firsts, node_size()));
    TRY(find_own_socket(&socket_of[node_rank()]));
    TRY(node_barrier());

    *sockets = (Sockets){.mates.ranks = mates, .firsts.ranks = firsts};
    for (int rank = 0; rank < node_size(); rank++) {
        int first = 0;
        while (socket_of[first] != socket_of[rank])
            first++;
        if (first == rank) firsts[sockets->firsts.count++] = rank;
        if (rank == node_rank()) sockets->place = sockets->mates.count;
        if (socket_of[rank] == socket_of[node_rank()]) mates[sockets->mates.count++] = rank;
    }
    return OK;
}
