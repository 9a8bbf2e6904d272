// A dataset of numbers in an HDF5 file.
#include <string.h>

#include "data/formats/hdf5_file.h"

enum { SMALLEST_CACHE = 4 << 20, LARGEST_CACHE = 256 << 20, CACHE_SLOTS = 10007 };

typedef struct {
    hid_t dataset, space, memory_type;
} Hdf5Array;

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    if (memcmp(start, "\x89HDF\r\n\x1a\n", SIGNATURE_BYTES) == 0) return true;
    SCOPED_HID(access, H5I_INVALID_HID); // a user block, as in MATLAB's files, comes before that
    SCOPED_HID(file, hdf5_file_access(&access) == OK ? H5Fopen(path, H5F_ACC_RDONLY, access) : -1);
    return file >= 0;
}

static Status read_rows(Array *array, void *out, Range rows) {
    const Hdf5Array *hdf5 = array->state;
    hsize_t corner[MAX_STORED_AXES] = {rows.first}, extents[MAX_STORED_AXES] = {rows.count};
    for (int axis = 0; axis < array->row_shape.axes; axis++)
        extents[axis + 1] = array->row_shape.extent[axis];
    SCOPED_HID(memory, H5Screate_simple(array->row_shape.axes + 1, extents, NULL));
    TRY_HDF5(memory);
    TRY_HDF5(H5Sselect_hyperslab(hdf5->space, H5S_SELECT_SET, corner, NULL, extents, NULL));
    if (array->unwritten) memset(out, 0, rows.count * array_row_bytes(array));
    TRY_HDF5(H5Dread(hdf5->dataset, hdf5->memory_type, memory, hdf5->space, H5P_DEFAULT, out));
    return OK;
}

static Status find_type(ValueType *type, hid_t dataset) {
    SCOPED_HID(stored, H5Dget_type(dataset));
    TRY_HDF5(stored);
    const H5T_class_t class = H5Tget_class(stored);
    if (class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM)
        return FAIL("the dataset holds neither integers nor floats%s",
                    class == H5T_COMPOUND ? "; store complex numbers as two channels" : "");
    const char family = class == H5T_FLOAT ? 'f' : H5Tget_sign(stored) == H5T_SGN_NONE ? 'u' : 'i';
    if (!value_type_find(type, family, H5Tget_size(stored))) *type = VALUE_FLOAT64;
    if (class == H5T_ENUM && H5Tget_member_index(stored, "TRUE") >= 0) *type = VALUE_BOOL; // h5py's
    return OK;
}

// Opens the dataset again with room for all the chunks that a row touches. Reading rows in rising
// order then decompresses each chunk once.
static Status open_with_cache(Pool *pool, Hdf5Array *hdf5, Array *array, hid_t *dataset) {
    char name[4096];
    hsize_t chunk[H5S_MAX_RANK] = {1};
    SCOPED_HID(creation, H5Dget_create_plist(*dataset));
    TRY_HDF5(creation);
    if (H5Pget_layout(creation) == H5D_CHUNKED)
        TRY_HDF5(H5Pget_chunk(creation, H5S_MAX_RANK, chunk));
    array->chunk_rows = chunk[0];
    const double wanted = 1.5 * (double)chunk[0] * (double)array_row_bytes(array);
    SCOPED_HID(access, H5Pcreate(H5P_DATASET_ACCESS));
    TRY_HDF5(access);
    TRY_HDF5(H5Pset_chunk_cache(access, CACHE_SLOTS,
                                (size_t)fmin(fmax(wanted, SMALLEST_CACHE), LARGEST_CACHE), 0));
    TRY_HDF5(H5Iget_name(*dataset, name, sizeof name));
    SCOPED_HID(file, H5Iget_file_id(*dataset));
    TRY_HDF5(file);
    TRY_HDF5(H5Dclose(*dataset)); // while it is open, HDF5 would keep its first cache
    *dataset = H5I_INVALID_HID;
    return hdf5_keep(pool, &hdf5->dataset, H5Dopen2(file, name, access));
}

static Status find_extent(Array *array, hid_t dataset) {
    SCOPED_HID(file, H5Iget_file_id(dataset));
    TRY_HDF5(file);
    const haddr_t offset = H5Dget_offset(dataset);
    int *descriptor;
    hsize_t file_size;
    if (offset == HADDR_UNDEF) return OK; // chunked
    TRY_HDF5(H5Fget_vfd_handle(file, H5P_DEFAULT, (void **)&descriptor));
    TRY_HDF5(H5Fget_filesize(file, &file_size));
    if (array->rows * shape_values(&array->row_shape) > file_size)
        return FAIL("its header claims %zu rows, more than the file holds", array->rows);
    array->extent.is_known = true;
    array->extent.descriptor = *descriptor;
    array->extent.offset = offset;
    return OK;
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *path) {
    SCOPED_HID(dataset, H5I_INVALID_HID);
    {
        SCOPED_POOL(scratch);
        hid_t found;
        TRY(hdf5_open_object(&scratch, &found, path, request->location.inner));
        TRY_HDF5(H5Iinc_ref(found));
        dataset = found;
    }
    Hdf5Array *hdf5;
    TRY(POOL_ALLOC(pool, &hdf5, 1));
    TRY(hdf5_keep(pool, &hdf5->space, H5Dget_space(dataset)));
    hsize_t stored[H5S_MAX_RANK];
    uint64_t extents[H5S_MAX_RANK];
    const int axes = H5Sget_simple_extent_dims(hdf5->space, stored, NULL);
    TRY_HDF5(axes);
    for (int axis = 0; axis < axes; axis++)
        extents[axis] = stored[axis];
    TRY(find_type(&array->type, dataset));
    TRY(array_set_shape(array, extents, axes));
    TRY(hdf5_memory_type(pool, &hdf5->memory_type, array->type));
    if (array->type != VALUE_BOOL) TRY(hdf5_find_fills(array->fills, &array->fill_count, dataset));
    TRY(hdf5_find_unwritten(pool, &array->unwritten, dataset));
    TRY(open_with_cache(pool, hdf5, array, &dataset));
    array->state = hdf5;
    array->read = read_rows;
    return find_extent(array, hdf5->dataset);
}

const Format hdf5_format = {"HDF5",     ".h5 .hdf5 .hdf .nc ", recognises,
                            open_array, hdf5_read_table,       .holds_table = hdf5_holds_table};
