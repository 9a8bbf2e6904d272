#include "comm/parallel_io.h"

#include "comm/mpi_call.h"

#ifndef H5_HAVE_PARALLEL
#error                                                                                             \
    "This HDF5 is serial. Use a parallel build: libhdf5-openmpi-dev, or your site's hdf5 MPI module."
#endif

Status parallel_io_select_driver(hid_t file_access, Writers writers) {
    MPI_Comm ranks = writers == ALL_RANKS_WRITE ? MPI_COMM_WORLD : MPI_COMM_SELF;
    if (mpi_is_running() && H5Pset_fapl_mpio(file_access, ranks, MPI_INFO_NULL) < 0)
        return FAIL("HDF5 refused its MPI-IO driver");
    return OK;
}

Status parallel_io_select_collective(hid_t transfer) {
    if (mpi_is_running() && H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE) < 0)
        return FAIL("HDF5 refused collective transfers");
    return OK;
}
