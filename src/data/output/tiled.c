// All ranks write their tiles to HDF5 together. To NPY, rank 0 writes them all.
#include "data/output/tiled.h"

#include <string.h>
#include <xxhash.h>

#include "base/files.h"
#include "comm/comm.h"
#include "data/formats/hdf5_file.h"
#include "data/output/hdf5_mark.h"
#include "data/output/hdf5_shared.h"
#include "data/output/sink.h"

typedef struct {
    Box box; // with the samples as its first axis
    uint64_t hash;
} Written;

struct TiledOutput {
    Pool *pool;
    OutputPlan plan;
    Box whole;
    size_t value_bytes;
    bool is_npy;
    Written *written; // by this rank
    size_t written_count, written_capacity;

    Draft *draft; // of NPY, on rank 0
    off_t header_bytes;

    SharedHdf5 hdf5;
    hid_t dataset, type;
};

bool tiled_output_takes(const char *path) {
    return path_has_extension(path, ".npy") || path_has_extension(path, ".h5") ||
           path_has_extension(path, ".hdf5");
}

static Box with_samples(Range samples, const Box *box) {
    Box all = {box->axes + 1, {samples}};
    memcpy(all.along + 1, box->along, box->axes * sizeof *box->along);
    return all;
}

static Status open_npy(TiledOutput *output) {
    TRY(draft_open(output->pool, &output->draft, output->plan.path));
    FILE *stream = output->draft->stream;
    npy_stream.print_header(stream, &(Part){.codec = output->plan.codec}, output->plan.count);
    output->header_bytes = ftello(stream);
    return output->header_bytes > 0 ? OK : FAIL_ERRNO("cannot write %s", output->plan.path);
}

static Status make_space(Pool *pool, hid_t *space, const Box *box) {
    hsize_t extents[MAX_STORED_AXES];
    for (int axis = 0; axis < box->axes; axis++)
        extents[axis] = box->along[axis].count;
    return hdf5_keep(pool, space, H5Screate_simple(box->axes, extents, NULL));
}

static Status open_hdf5(TiledOutput *output) {
    SCOPED_POOL(scratch);
    hid_t space;
    TRY(shared_hdf5_create(output->pool, &output->hdf5, output->plan.path));
    TRY(hdf5_memory_type(output->pool, &output->type, output->plan.codec->type));
    TRY(make_space(&scratch, &space, &output->whole));
    TRY_HDF5(output->dataset = H5Dcreate2(output->hdf5.file, output->plan.name, output->type, space,
                                          H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    return hdf5_mark_as_output(output->hdf5.file);
}

Status tiled_output_open(Pool *pool, TiledOutput **opened, OutputPlan plan) {
    const Box sample = box_of_shape(&plan.codec->shape);
    TRY(POOL_ALLOC(pool, opened, 1));
    TiledOutput *output = *opened;
    *output = (TiledOutput){pool, plan, with_samples((Range){0, plan.count}, &sample),
                            value_types[plan.codec->type].bytes,
                            .is_npy = path_has_extension(plan.path, ".npy")};
    TRY(output_check_room(&plan));
    if (output->is_npy) return comm_agree(comm_rank() == 0 ? open_npy(output) : OK);
    return status_in(open_hdf5(output), "cannot write %s", plan.path);
}

typedef enum { WRITE, READ } Direction;

// Each run of the box that is unbroken in the file takes one call.
static Status transfer_npy(const TiledOutput *output, FILE *stream, char *numbers, const Box *box,
                           Direction direction) {
    int broken = box->axes - 1;
    while (broken > 0 && box->along[broken].count == output->whole.along[broken].count)
        broken--;
    Shape run = {.axes = box->axes};
    for (int axis = 0; axis < box->axes; axis++)
        run.extent[axis] = axis < broken ? 1 : output->whole.along[axis].count;
    for (size_t i = 0; i < box_tile_count(box, &run); i++) {
        const Box part = box_tile(box, &run, (const int[]){0, 1, 2, 3, 4}, i);
        const size_t bytes = box_values(&part) * output->value_bytes;
        const off_t place =
            output->header_bytes + (off_t)(box_offset(&output->whole, &part) * output->value_bytes);
        if (fseeko(stream, place, SEEK_SET) != 0 ||
            (direction == WRITE ? fwrite(numbers, 1, bytes, stream)
                                : fread(numbers, 1, bytes, stream)) != bytes)
            return FAIL_ERRNO("cannot write %s", output->plan.path);
        numbers += bytes;
    }
    return OK;
}

// A box without axes selects nothing.
static Status transfer_hdf5(const TiledOutput *output, hid_t dataset, char *numbers, const Box *box,
                            Direction direction) {
    SCOPED_POOL(scratch);
    const hid_t type = output->type;
    hsize_t corner[MAX_STORED_AXES], extents[MAX_STORED_AXES];
    hid_t memory, stored;
    for (int axis = 0; axis < box->axes; axis++) {
        corner[axis] = box->along[axis].first;
        extents[axis] = box->along[axis].count;
    }
    TRY(make_space(&scratch, &memory, box->axes ? box : &output->whole));
    TRY(make_space(&scratch, &stored, &output->whole));
    if (box->axes) {
        TRY_HDF5(H5Sselect_hyperslab(stored, H5S_SELECT_SET, corner, NULL, extents, NULL));
    } else {
        TRY_HDF5(H5Sselect_none(memory));
        TRY_HDF5(H5Sselect_none(stored));
    }
    TRY_HDF5(direction == WRITE
                 ? H5Dwrite(dataset, type, memory, stored, output->hdf5.transfer, numbers)
                 : H5Dread(dataset, type, memory, stored, H5P_DEFAULT, numbers));
    return OK;
}

static size_t bytes_in(const TiledOutput *output, const Box *box) {
    return box->axes ? box_values(box) * output->value_bytes : 0;
}

static Status note(TiledOutput *output, const char *numbers, const Box *box) {
    TRY(POOL_GROW(output->pool, &output->written, &output->written_capacity,
                  output->written_count + 1));
    output->written[output->written_count++] =
        (Written){*box, XXH3_64bits(numbers, bytes_in(output, box))};
    return OK;
}

static Status write_npy(TiledOutput *output, const char *own_numbers, const Box *own_box) {
    for (int rank = 0; rank < comm_size(); rank++) {
        SCOPED_POOL(scratch);
        const char *numbers = own_numbers, *box_bytes = (const char *)own_box;
        size_t length = bytes_in(output, own_box), box_length = sizeof *own_box;
        Box box;
        TRY(comm_pass_to_first(&scratch, &box_bytes, &box_length, rank));
        TRY(comm_pass_to_first(&scratch, &numbers, &length, rank));
        if (comm_rank() != 0 || length == 0) continue;
        memcpy(&box, box_bytes, sizeof box);
        TRY(transfer_npy(output, output->draft->stream, (char *)numbers, &box, WRITE));
        TRY(note(output, numbers, &box));
    }
    return OK;
}

Status tiled_output_write(TiledOutput *output, const OutputTile *tile) {
    const Box box = tile->box.axes ? with_samples((Range){tile->sample, 1}, &tile->box) : (Box){0};
    const char *numbers = box.axes ? tile->numbers : "";
    if (output->is_npy) return write_npy(output, numbers, &box);
    TRY(status_in(transfer_hdf5(output, output->dataset, (char *)numbers, &box, WRITE),
                  "cannot write %s", output->plan.path));
    return box.axes ? note(output, numbers, &box) : OK;
}

// Reads from `stream` or from `dataset`, as the format has it.
static Status verify(const TiledOutput *output, FILE *stream, hid_t dataset) {
    for (size_t i = 0; i < output->written_count; i++) {
        SCOPED_POOL(scratch);
        const Box *box = &output->written[i].box;
        char *numbers;
        TRY(POOL_ALLOC(&scratch, &numbers, bytes_in(output, box)));
        TRY(output->is_npy ? transfer_npy(output, stream, numbers, box, READ)
                           : transfer_hdf5(output, dataset, numbers, box, READ));
        if (XXH3_64bits(numbers, bytes_in(output, box)) != output->written[i].hash)
            return FAIL("%s does not read back as it was written; is the disk full?",
                        output->plan.path);
    }
    return OK;
}

static Status commit_npy(const TiledOutput *output) {
    SCOPED_POOL(scratch);
    FILE *stream;
    if (fflush(output->draft->stream) != 0) return FAIL_ERRNO("cannot write %s", output->plan.path);
    TRY(file_open(&scratch, &stream, output->draft->draft_name, "rb"));
    TRY(verify(output, stream, H5I_INVALID_HID));
    return draft_commit(output->draft);
}

static Status verify_hdf5(const TiledOutput *output) {
    SCOPED_POOL(scratch);
    hid_t file, dataset;
    TRY(shared_hdf5_reopen(&scratch, &file, &output->hdf5));
    TRY(hdf5_keep(&scratch, &dataset, H5Dopen2(file, output->plan.name, H5P_DEFAULT)));
    return verify(output, NULL, dataset);
}

Status tiled_output_commit(TiledOutput *output) {
    if (output->is_npy) return comm_agree(comm_rank() == 0 ? commit_npy(output) : OK);
    TRY_HDF5(H5Dclose(output->dataset));
    TRY_HDF5(H5Fclose(output->hdf5.file));
    TRY(comm_barrier());
    TRY(comm_agree(verify_hdf5(output)));
    return comm_agree(comm_rank() == 0 ? file_commit(output->hdf5.draft_name, output->plan.path)
                                       : OK);
}
