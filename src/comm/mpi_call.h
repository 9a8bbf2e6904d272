// Private to this folder.
#pragma once

#include <mpi.h>
#include <stdbool.h>

#include "base/status.h"

// Gives the Status of an MPI call, and counts the time that it took.
#define MPI_CALL(call) (mpi_call_begins(), mpi_call_ended(call, #call))

void mpi_call_begins(void);
Status mpi_call_ended(int code, const char *call);

bool mpi_is_running(void);
bool mpi_threads_may_take_turns(void);

// Rank 0 of each node.
MPI_Comm node_leaders(void);

Status mpi_barrier(MPI_Comm ranks);

// In place, and in pieces where `count` is beyond MPI's int.
Status mpi_allreduce(void *values, size_t count, MPI_Datatype type, MPI_Op operation,
                     MPI_Comm ranks);
