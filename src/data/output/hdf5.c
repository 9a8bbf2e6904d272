// Every rank writes its own rows and then reads them back: MPI-IO has reported success for writes
// that a full disk dropped.
#include <xxhash.h>

#include "base/files.h"
#include "comm/comm.h"
#include "data/formats/hdf5_file.h"
#include "data/output/hdf5_layout.h"
#include "data/output/hdf5_mark.h"
#include "data/output/hdf5_shared.h"
#include "data/output/sink.h"

// A group takes a write for each column and round, so its rounds are long: this many features on
// each rank.
enum { GROUP_ROUND_FEATURES = 1 << 23 };

typedef struct {
    Hdf5Layout layout;
    hid_t *datasets;  // [layout.array_count]
    uint64_t *hashes; // of what this rank has written to each
} Hdf5Part;

// Gives the number of axes.
static int fill_extents(hsize_t extents[1 + MAX_STORED_AXES], const Codec *codec, size_t rows) {
    extents[0] = rows;
    for (int axis = 0; axis < codec->shape.axes; axis++)
        extents[axis + 1] = codec->shape.extent[axis];
    return codec->columns ? 1 : 1 + codec->shape.axes;
}

// Its columns keep their order.
static Status create_group(hid_t file, const char *name) {
    SCOPED_HID(creation, H5Pcreate(H5P_GROUP_CREATE));
    TRY_HDF5(creation);
    TRY_HDF5(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    SCOPED_HID(group, H5Gcreate2(file, name, H5P_DEFAULT, creation, H5P_DEFAULT));
    TRY_HDF5(group);
    return OK;
}

static Status create_dataset(hid_t *dataset, hid_t file, const Hdf5Array *array, hid_t space) {
    TRY_HDF5(*dataset = H5Dcreate2(file, array->path, array->type, space, H5P_DEFAULT, H5P_DEFAULT,
                                   H5P_DEFAULT));
    if (!array->column_name) return OK;
    SCOPED_HID(type, H5I_INVALID_HID);
    TRY(hdf5_text_type(&type, array->column_name));
    return hdf5_write_attribute(*dataset, "column_name", type, array->column_name);
}

static Status create_part(Pool *pool, Part *part, Output *output, hid_t file) {
    Hdf5Part *hdf5;
    TRY(POOL_ALLOC(pool, &hdf5, 1));
    part->state = hdf5;
    Hdf5Layout *layout = &hdf5->layout;
    TRY(hdf5_layout_plan(pool, layout, part->codec, part->name));
    if (layout->is_group) TRY(create_group(file, part->name));
    if (layout->is_group && output->part_count == 1) {
        const size_t long_round = GROUP_ROUND_FEATURES / part->codec->form.features * comm_size();
        output->round = min_size(max_size(output->round, long_round), output->count);
    }
    TRY(hdf5_layout_make_room(pool, layout, comm_share(output->round).count));
    TRY(POOL_ALLOC(pool, &hdf5->datasets, layout->array_count));
    TRY(POOL_ALLOC(pool, &hdf5->hashes, layout->array_count));
    hsize_t extents[1 + MAX_STORED_AXES];
    const int axes = fill_extents(extents, part->codec, output->count);
    SCOPED_HID(space, H5Screate_simple(axes, extents, NULL));
    TRY_HDF5(space);
    for (size_t i = 0; i < layout->array_count; i++)
        TRY(create_dataset(&hdf5->datasets[i], file, &layout->arrays[i], space));
    return OK;
}

static Status create_file(Pool *pool, Output *output) {
    SharedHdf5 *hdf5;
    TRY(POOL_ALLOC(pool, &hdf5, 1));
    output->state = hdf5;
    TRY(shared_hdf5_create(pool, hdf5, output->parts->path));
    for (size_t i = 0; i < output->part_count; i++)
        TRY(create_part(pool, &output->parts[i], output, hdf5->file));
    return hdf5_mark_as_output(hdf5->file);
}

// Makes the spaces, in memory and in the dataset, for a transfer of these rows.
static Status select_rows(Pool *pool, hid_t *memory, hid_t *stored, const Codec *codec,
                          hid_t dataset, Range rows) {
    hsize_t corner[1 + MAX_STORED_AXES] = {rows.first}, extents[1 + MAX_STORED_AXES];
    const int axes = fill_extents(extents, codec, rows.count);
    TRY(hdf5_keep(pool, memory, H5Screate_simple(axes, extents, NULL)));
    TRY(hdf5_keep(pool, stored, H5Dget_space(dataset)));
    TRY_HDF5(rows.count ? H5Sselect_hyperslab(*stored, H5S_SELECT_SET, corner, NULL, extents, NULL)
                        : H5Sselect_none(*stored));
    return OK;
}

static uint64_t hash_rows(uint64_t hash_so_far, const Hdf5Array *array, Range rows) {
    return XXH3_64bits_withSeed(array->rows, rows.count * array->row_bytes, hash_so_far);
}

static Status write_part(const SharedHdf5 *file, const Part *part, const double *values,
                         Range rows) {
    SCOPED_POOL(scratch);
    const Hdf5Part *hdf5 = part->state;
    // A collective write of each of a group's short columns would be mostly waiting.
    const hid_t transfer = hdf5->layout.is_group ? H5P_DEFAULT : file->transfer;
    hid_t memory, stored;
    hdf5_layout_pack(&hdf5->layout, values, rows.count);
    TRY(select_rows(&scratch, &memory, &stored, part->codec, hdf5->datasets[0], rows));
    for (size_t i = 0; i < hdf5->layout.array_count; i++) {
        const Hdf5Array *array = &hdf5->layout.arrays[i];
        TRY_HDF5(H5Dwrite(hdf5->datasets[i], array->type, memory, stored, transfer, array->rows));
        hdf5->hashes[i] = hash_rows(hdf5->hashes[i], array, rows);
    }
    return OK;
}

static Status verify_array(const Output *output, const Part *part, size_t index, hid_t file) {
    const Hdf5Part *hdf5 = part->state;
    const Hdf5Array *array = &hdf5->layout.arrays[index];
    SCOPED_HID(dataset, H5Dopen2(file, array->path, H5P_DEFAULT));
    TRY_HDF5(dataset);
    uint64_t hash = 0;
    for (size_t first = 0; first < output->count; first += output->round) {
        SCOPED_POOL(scratch);
        const Range rows = output_rows(output, first);
        hid_t memory, stored;
        TRY(select_rows(&scratch, &memory, &stored, part->codec, dataset, rows));
        TRY_HDF5(H5Dread(dataset, array->type, memory, stored, H5P_DEFAULT, array->rows));
        hash = hash_rows(hash, array, rows);
    }
    return hash == hdf5->hashes[index] ? OK : FAIL("it does not read back as it was written");
}

static size_t array_count(const Part *part) {
    return ((const Hdf5Part *)part->state)->layout.array_count;
}

static Status verify(const Output *output) {
    SCOPED_POOL(scratch);
    hid_t file;
    TRY(shared_hdf5_reopen(&scratch, &file, output->state));
    for (const Part *part = output->parts; part < output->parts + output->part_count; part++)
        for (size_t i = 0; i < array_count(part); i++)
            TRY(verify_array(output, part, i, file));
    return OK;
}

static Status close_and_verify(Output *output) {
    for (const Part *part = output->parts; part < output->parts + output->part_count; part++)
        for (size_t i = 0; i < array_count(part); i++)
            TRY_HDF5(H5Dclose(((Hdf5Part *)part->state)->datasets[i]));
    TRY_HDF5(H5Fclose(((SharedHdf5 *)output->state)->file));
    TRY(comm_barrier());
    TRY(verify(output));
    return comm_barrier();
}

static Status writing(Status status, const Output *output) {
    return status_in(status, "cannot write %s (is the disk full, or the quota used up?)",
                     output->parts->path);
}

static Status open_file(Pool *pool, Output *output) {
    return status_in(create_file(pool, output), "cannot write %s", output->parts->path);
}

static Status write_file(Output *output, const double *const *values, Range rows) {
    for (size_t i = 0; i < output->part_count; i++)
        TRY(writing(write_part(output->state, &output->parts[i], values[i], rows), output));
    return OK;
}

static Status commit_file(Output *output) {
    TRY(writing(close_and_verify(output), output));
    const SharedHdf5 *hdf5 = output->state;
    return comm_rank() == 0 ? file_commit(hdf5->draft_name, output->parts->path) : OK;
}

const Sink hdf5_sink = {open_file, write_file, commit_file};
