// Every rank writes its own rows, collectively, and then reads them back: MPI-IO has reported
// success for writes that a full disk dropped. A table is a vector of a compound type.
#include <string.h>
#include <xxhash.h>

#include "base/files.h"
#include "comm/comm.h"
#include "comm/parallel_io.h"
#include "data/formats/hdf5_file.h"
#include "data/output/sink.h"

// Closing these is collective, which a rank that has failed cannot be, so the pool does not own
// them.
typedef struct {
    hid_t file, transfer;
    const char *draft_name;
} Hdf5File;

typedef struct {
    hid_t dataset, type;
    size_t row_bytes, *offsets; // of a table's columns, and then of the row's end
    char *rows;                 // this rank's share of a round
    uint64_t hash;
} Hdf5Part;

static bool is_text(const Column *column) {
    return column->kind == COLUMN_CATEGORY || column->kind == COLUMN_DATE ||
           column->kind == COLUMN_TEXT;
}

static bool is_whole(const Column *column) {
    return column->kind == COLUMN_IDENTIFIER ||
           (column->kind == COLUMN_INTEGER && column->missing_share == 0);
}

static size_t cell_bytes(const Column *column) {
    if (!is_text(column)) return sizeof(double);
    size_t longest = column->kind == COLUMN_DATE ? strlen("1970-01-01 00:00:00.000") : 1;
    for (size_t i = 0; i < column->category_count; i++)
        longest = max_size(longest, strlen(column->categories[i]));
    return column->missing_text ? max_size(longest, strlen(column->missing_text)) : longest;
}

static Status make_row_type(Pool *pool, Hdf5Part *part, const Codec *codec) {
    TRY(POOL_ALLOC(pool, &part->offsets, codec->value_count + 1));
    for (size_t i = 0; i < codec->value_count; i++)
        part->offsets[i + 1] = part->offsets[i] + cell_bytes(&codec->columns[i]);
    part->row_bytes = part->offsets[codec->value_count];
    TRY(hdf5_keep(pool, &part->type, H5Tcreate(H5T_COMPOUND, part->row_bytes)));
    for (size_t i = 0; i < codec->value_count; i++) {
        const Column *column = &codec->columns[i];
        SCOPED_HID(type, H5Tcopy(is_text(column)    ? H5T_C_S1
                                 : is_whole(column) ? H5T_NATIVE_INT64
                                                    : H5T_NATIVE_DOUBLE));
        TRY_HDF5(type);
        if (is_text(column)) {
            TRY_HDF5(H5Tset_size(type, cell_bytes(column)));
            TRY_HDF5(H5Tset_strpad(type, H5T_STR_NULLPAD));
            TRY_HDF5(H5Tset_cset(type, H5T_CSET_UTF8));
        }
        TRY_HDF5(
            H5Tinsert(part->type, *column->name ? column->name : "index", part->offsets[i], type));
    }
    return OK;
}

static void pack_row(char *row, const Hdf5Part *part, const Codec *codec, const double *values) {
    if (!codec->columns) codec_values_to_stored(row, codec, values, codec->type);
    for (size_t i = 0; codec->columns && i < codec->value_count; i++) {
        const Column *column = &codec->columns[i];
        char *cell = row + part->offsets[i], buffer[CELL_BYTES];
        double number;
        if (is_text(column)) {
            strncpy(cell, column_format(buffer, column, values[i]),
                    part->offsets[i + 1] - part->offsets[i]);
            continue;
        }
        values_narrow(&number, &values[i], is_whole(column) ? VALUE_INT64 : VALUE_FLOAT64, 1);
        memcpy(cell, &number, sizeof number);
    }
}

// Gives the number of axes.
static int fill_extents(hsize_t extents[1 + MAX_STORED_AXES], const Codec *codec, size_t rows) {
    extents[0] = rows;
    for (int axis = 0; axis < codec->shape.axes; axis++)
        extents[axis + 1] = codec->shape.extent[axis];
    return codec->columns ? 1 : 1 + codec->shape.axes;
}

static Status create_dataset(Pool *pool, Part *part, const Output *output, hid_t file) {
    Hdf5Part *hdf5;
    TRY(POOL_ALLOC(pool, &hdf5, 1));
    part->state = hdf5;
    hdf5->row_bytes = part->codec->value_count * value_types[part->codec->type].bytes;
    TRY(part->codec->columns ? make_row_type(pool, hdf5, part->codec)
                             : hdf5_memory_type(pool, &hdf5->type, part->codec->type));
    TRY(POOL_ALLOC(pool, &hdf5->rows, comm_share(output->round).count * hdf5->row_bytes));
    hsize_t extents[1 + MAX_STORED_AXES];
    SCOPED_HID(space,
               H5Screate_simple(fill_extents(extents, part->codec, output->count), extents, NULL));
    TRY_HDF5(space);
    TRY_HDF5(hdf5->dataset = H5Dcreate2(file, part->name, hdf5->type, space, H5P_DEFAULT,
                                        H5P_DEFAULT, H5P_DEFAULT));
    return OK;
}

static Status create_file(Pool *pool, Output *output) {
    Hdf5File *hdf5;
    TRY(POOL_ALLOC(pool, &hdf5, 1));
    output->state = hdf5;
    TRY(file_draft_name(pool, &hdf5->draft_name, output->parts->path));
    SCOPED_HID(access, H5I_INVALID_HID);
    TRY(hdf5_file_access(&access));
    TRY(parallel_io_select_driver(access, hdf5->draft_name, ALL_RANKS_WRITE));
    TRY(hdf5_keep(pool, &hdf5->transfer, H5Pcreate(H5P_DATASET_XFER)));
    TRY(parallel_io_select_collective(hdf5->transfer));
    TRY_HDF5(hdf5->file = H5Fcreate(hdf5->draft_name, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    for (size_t i = 0; i < output->part_count; i++)
        TRY(create_dataset(pool, &output->parts[i], output, hdf5->file));
    return OK;
}

// Writes the part's buffer with `transfer`, or with H5P_DEFAULT reads it. Either adds to its hash.
static Status move_rows(const Part *part, hid_t dataset, hid_t transfer, Range rows) {
    Hdf5Part *hdf5 = part->state;
    hsize_t corner[1 + MAX_STORED_AXES] = {rows.first}, extents[1 + MAX_STORED_AXES];
    SCOPED_HID(memory,
               H5Screate_simple(fill_extents(extents, part->codec, rows.count), extents, NULL));
    TRY_HDF5(memory);
    SCOPED_HID(space, H5Dget_space(dataset));
    TRY_HDF5(space);
    TRY_HDF5(rows.count ? H5Sselect_hyperslab(space, H5S_SELECT_SET, corner, NULL, extents, NULL)
                        : H5Sselect_none(space));
    TRY_HDF5(transfer == H5P_DEFAULT
                 ? H5Dread(dataset, hdf5->type, memory, space, transfer, hdf5->rows)
                 : H5Dwrite(dataset, hdf5->type, memory, space, transfer, hdf5->rows));
    hdf5->hash = XXH3_64bits_withSeed(hdf5->rows, rows.count * hdf5->row_bytes, hdf5->hash);
    return OK;
}

static Status write_parts(Output *output, const double *const *values, Range rows) {
    const Hdf5File *file = output->state;
    for (size_t i = 0; i < output->part_count; i++) {
        const Part *part = &output->parts[i];
        const Hdf5Part *hdf5 = part->state;
        for (size_t row = 0; row < rows.count; row++)
            pack_row(hdf5->rows + row * hdf5->row_bytes, hdf5, part->codec,
                     values[i] + row * part->codec->value_count);
        TRY(move_rows(part, hdf5->dataset, file->transfer, rows));
    }
    return OK;
}

static Status verify(const Output *output, const Part *part) {
    SCOPED_POOL(scratch);
    Hdf5Part *hdf5 = part->state;
    const uint64_t written = hdf5->hash;
    hid_t dataset;
    TRY(hdf5_open_object(&scratch, &dataset, ((Hdf5File *)output->state)->draft_name, part->name));
    hdf5->hash = 0;
    for (size_t first = 0; first < output->count; first += output->round)
        TRY(move_rows(part, dataset, H5P_DEFAULT, output_rows(output, first)));
    return hdf5->hash == written ? OK : FAIL("it does not read back as it was written");
}

static Status close_and_verify(Output *output) {
    const Hdf5File *hdf5 = output->state;
    for (size_t i = 0; i < output->part_count; i++)
        TRY_HDF5(H5Dclose(((Hdf5Part *)output->parts[i].state)->dataset));
    TRY_HDF5(H5Fclose(hdf5->file));
    TRY(comm_barrier());
    for (size_t i = 0; i < output->part_count; i++)
        TRY(verify(output, &output->parts[i]));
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
    return writing(write_parts(output, values, rows), output);
}

static Status commit_file(Output *output) {
    TRY(writing(close_and_verify(output), output));
    const Hdf5File *hdf5 = output->state;
    return comm_rank() == 0 ? file_commit(hdf5->draft_name, output->parts->path) : OK;
}

const Sink hdf5_sink = {open_file, write_file, commit_file};
