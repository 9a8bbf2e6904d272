// A dataset of numbers in an HDF5 file.
#include <limits.h>
#include <string.h>

#include "data/formats/hdf5_backing.h"
#include "data/formats/hdf5_file.h"
#include "data/formats/storage.h"

enum { SMALLEST_CACHE = 4 << 20, LARGEST_CACHE = 256 << 20 };
enum { FEWEST_CACHE_SLOTS = 10007, MOST_CACHE_SLOTS = 1 << 20, SLOTS_PER_CHUNK = 10 };
enum { SHORTEST_RUN_BYTES = 4096 }; // a page, which is the least that the system reads

typedef struct {
    hid_t dataset, space, memory_type;
    bool has_holes;
} Hdf5Array;

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    if (memcmp(start, "\x89HDF\r\n\x1a\n", SIGNATURE_BYTES) == 0) return true;
    // The signature may come after a user block, as in MATLAB's files.
    SCOPED_HID(access, H5I_INVALID_HID);
    if (hdf5_file_access(&access) != OK) return false;
    SCOPED_HID(file, H5Fopen(path, H5F_ACC_RDONLY, access));
    return file >= 0;
}

static Status read_box(const Array *array, void *out, const Box *box) {
    const Hdf5Array *hdf5 = array->storage.state;
    hsize_t corner[MAX_STORED_AXES], extents[MAX_STORED_AXES];
    for (int axis = 0; axis < box->axes; axis++) {
        corner[axis] = box->along[axis].first;
        extents[axis] = box->along[axis].count;
    }
    SCOPED_HID(memory, H5Screate_simple(box->axes, extents, NULL));
    TRY_HDF5(memory);
    TRY_HDF5(H5Sselect_hyperslab(hdf5->space, H5S_SELECT_SET, corner, NULL, extents, NULL));
    // Where it has no fill value, HDF5 leaves the memory as it is.
    if (hdf5->has_holes) memset(out, 0, box_values(box) * value_types[array->type].bytes);
    TRY_HDF5(H5Dread(hdf5->dataset, hdf5->memory_type, memory, hdf5->space, H5P_DEFAULT, out));
    return OK;
}

// A dataset keeps the access properties that it was first opened with, so this closes it first.
static Status reopen(hid_t *dataset, hid_t access) {
    char name[PATH_MAX];
    TRY_HDF5(H5Iget_name(*dataset, name, sizeof name));
    SCOPED_HID(file, H5Iget_file_id(*dataset));
    TRY_HDF5(file);
    TRY_HDF5(H5Dclose(*dataset));
    TRY_HDF5(*dataset = H5Dopen2(file, name, access));
    return OK;
}

static Status is_virtual(bool *answer, hid_t dataset) {
    SCOPED_HID(creation, H5Dget_create_plist(dataset));
    TRY_HDF5(creation);
    *answer = H5Pget_layout(creation) == H5D_VIRTUAL;
    return OK;
}

// A virtual dataset that grows with its sources then ends with the shortest, and is not padded.
static Status reopen_virtual(hid_t *dataset) {
    SCOPED_HID(access, H5Pcreate(H5P_DATASET_ACCESS));
    TRY_HDF5(access);
    TRY_HDF5(H5Pset_chunk_cache(access, FEWEST_CACHE_SLOTS, SMALLEST_CACHE, 0)); // for each source
    TRY_HDF5(H5Pset_virtual_view(access, H5D_VDS_FIRST_MISSING));
    return reopen(dataset, access);
}

// Without its cache, HDF5 takes from an uncompressed chunk only what is asked for, with one read
// for each run of values. That pays if a chunk holds whole rows, or long runs of them.
static Status decide_on_cache(Array *array, hid_t dataset) {
    Storage *storage = &array->storage;
    SCOPED_HID(creation, H5Dget_create_plist(dataset));
    TRY_HDF5(creation);
    const int filters = H5Pget_nfilters(creation);
    TRY_HDF5(filters);
    size_t run_bytes = value_types[array->type].bytes;
    for (int axis = storage->shape.axes - 1; axis > 0; axis--) {
        run_bytes *= min_size(storage->chunk.extent[axis], storage->shape.extent[axis]);
        if (storage->chunk.extent[axis] != storage->shape.extent[axis]) break;
    }
    storage->reads_within_chunks =
        filters == 0 && storage->stored_axis[0] == 0 &&
        run_bytes >= min_size(SHORTEST_RUN_BYTES, array_row_bytes(array));
    return OK;
}

// Makes room for all the chunks that a row touches, so that reading rows in rising order unpacks
// each chunk once. Wider bands are read tile by tile, unless they are resized row by row.
static Status size_cache(hid_t *dataset, const Array *array, const DataOptions *options) {
    const size_t band_bytes = array->chunk_rows * array_row_bytes(array);
    const size_t band_values = band_bytes / value_types[array->type].bytes;
    const size_t chunks = divide_up(band_values, shape_values(&array->storage.chunk));
    const size_t slots = min_size(FEWEST_CACHE_SLOTS + SLOTS_PER_CHUNK * chunks, MOST_CACHE_SLOTS);
    size_t bytes = SMALLEST_CACHE;
    if (array->storage.reads_within_chunks)
        bytes = 0;
    else if (band_bytes <= WIDEST_BAND_BYTES || options->image_size)
        bytes = min_size(max_size(bytes, band_bytes + band_bytes / 2), LARGEST_CACHE);
    SCOPED_HID(access, H5Pcreate(H5P_DATASET_ACCESS));
    TRY_HDF5(access);
    TRY_HDF5(H5Pset_chunk_cache(access, slots, bytes, 0));
    return reopen(dataset, access);
}

static Status find_extent(Array *array, hid_t dataset) {
    const haddr_t offset = H5Dget_offset(dataset);
    if (offset == HADDR_UNDEF) return OK; // its numbers are not in one run
    SCOPED_HID(file, H5Iget_file_id(dataset));
    TRY_HDF5(file);
    int *descriptor;
    hsize_t file_size;
    TRY_HDF5(H5Fget_vfd_handle(file, H5P_DEFAULT, (void **)&descriptor));
    TRY_HDF5(H5Fget_filesize(file, &file_size));
    if (shape_values(&array->storage.shape) > file_size)
        return FAIL("its header claims %s values, more than the file holds",
                    shape_text(&array->storage.shape).text);
    array->extent.is_known = true;
    array->extent.descriptor = *descriptor;
    array->extent.offset = offset;
    return OK;
}

// MATLAB stores its axes in reverse. It has no plain vectors, so a row is taken as a column.
static bool is_reversed(hid_t dataset, const Shape *stored) {
    const bool is_row_vector = stored->axes == 2 && stored->extent[1] == 1;
    return H5Aexists(dataset, "MATLAB_class") > 0 && !is_row_vector;
}

// Gives a handle that no pool shares, so that it can be closed.
static Status open_dataset(hid_t *dataset, const char *path, const char *inner) {
    SCOPED_POOL(scratch);
    hid_t found;
    TRY(hdf5_open_object(&scratch, &found, path, inner));
    if (H5Iget_type(found) != H5I_DATASET) return FAIL("it holds a table, not an array");
    TRY_HDF5(H5Iinc_ref(found));
    *dataset = found;
    return OK;
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *path) {
    SCOPED_HID(dataset, H5I_INVALID_HID);
    bool has_sources;
    TRY(open_dataset(&dataset, path, request->location.inner));
    TRY(is_virtual(&has_sources, dataset));
    if (has_sources) TRY(reopen_virtual(&dataset));

    Meaning meaning;
    Backing backing;
    Hdf5Array *hdf5;
    TRY(hdf5_find_meaning(&meaning, dataset));
    TRY(hdf5_find_backing(pool, &backing, &meaning.conventions, dataset));
    TRY(POOL_ALLOC(pool, &hdf5, 1));
    hdf5->has_holes = backing.hole_count > 0;
    array->type = meaning.type;
    array->conventions = meaning.conventions;
    array->files = backing.files;
    array->file_count = backing.file_count;
    array->storage = (Storage){.shape = backing.shape,
                               .chunk = backing.chunk,
                               .is_reversed = is_reversed(dataset, &backing.shape),
                               .read = read_box,
                               .state = hdf5};
    if (!meaning.unwritten_is_fill) {
        array->storage.holes = backing.holes;
        array->storage.hole_count = backing.hole_count;
        array->storage.lacks_chunks = backing.lacks_chunks;
    }
    TRY(find_extent(array, dataset));
    TRY(storage_attach(array, request));

    if (backing.chunk.axes && !has_sources) {
        TRY(decide_on_cache(array, dataset));
        TRY(size_cache(&dataset, array, request->options));
    }
    TRY_HDF5(H5Iinc_ref(dataset));
    TRY(hdf5_keep(pool, &hdf5->dataset, dataset));
    TRY(hdf5_keep(pool, &hdf5->space, H5Dget_space(dataset)));
    return hdf5_memory_type(pool, &hdf5->memory_type, meaning.stored_type);
}

const Format hdf5_format = {
    .name = "HDF5",
    .extensions = ".h5 .hdf5 .hdf .nc ",
    .recognises = recognises,
    .open_array = open_array,
    .read_table = hdf5_read_table,
    .holds_table = hdf5_holds_table,
};
