#include "data/formats/hdf5_file.h"

#include <string.h>

#include "data/values/text.h"

enum { MOST_LISTED = 20 };

static void release_handle(void *handle) {
    hdf5_release(handle);
}

Status hdf5_keep(Pool *pool, hid_t *kept, hid_t handle) {
    TRY_HDF5(*kept = handle);
    hid_t *slot;
    if (POOL_ALLOC(pool, &slot, 1) != OK) return hdf5_release(&handle), FAILED;
    *slot = handle;
    return pool_adopt(pool, slot, release_handle);
}

// Gives the number of axes, which is negative for anything but a dataset.
static int extents_of(hsize_t extents[H5S_MAX_RANK], hid_t group, const char *name) {
    SCOPED_HID(dataset, H5Dopen2(group, name, H5P_DEFAULT));
    SCOPED_HID(space, dataset < 0 ? H5I_INVALID_HID : H5Dget_space(dataset));
    return space < 0 ? -1 : H5Sget_simple_extent_dims(space, extents, NULL);
}

AttributeText hdf5_attribute_text(hid_t object, const char *name) {
    AttributeText found = {""};
    if (H5Aexists(object, name) <= 0) return found;
    SCOPED_HID(attribute, H5Aopen(object, name, H5P_DEFAULT));
    SCOPED_HID(type, H5Aget_type(attribute));
    SCOPED_HID(space, H5Aget_space(attribute));
    if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1) return found;
    if (H5Tis_variable_str(type) > 0) {
        char *text = NULL;
        if (H5Aread(attribute, type, (void *)&text) >= 0 && text)
            snprintf(found.text, sizeof found.text, "%s", text);
        (void)H5free_memory(text);
    } else if (H5Tset_size(type, sizeof found.text) < 0 ||
               H5Tset_strpad(type, H5T_STR_NULLTERM) < 0 ||
               H5Aread(attribute, type, found.text) < 0) {
        found.text[0] = '\0';
    }
    return found;
}

bool hdf5_is_placeholder(hid_t group, const char *name) {
    static const char bare_dimension[] = "This is a netCDF dimension but not a netCDF variable";
    hsize_t extents[H5S_MAX_RANK];
    const int axes = extents_of(extents, group, name);
    if (axes != 1) return axes == 0;
    SCOPED_HID(dataset, H5Dopen2(group, name, H5P_DEFAULT));
    const AttributeText title = hdf5_attribute_text(dataset, "NAME");
    return strncmp(title.text, bare_dimension, strlen(bare_dimension)) == 0;
}

static herr_t compare_length(hid_t group, const char *name, const H5L_info_t *link, void *state) {
    (void)link;
    hsize_t extents[H5S_MAX_RANK], *length = state;
    if (extents_of(extents, group, name) != 1 || (*length && extents[0] != *length)) return 1;
    *length = extents[0];
    return 0;
}

bool hdf5_group_is_table(hid_t group) {
    hsize_t length = 0;
    return H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, compare_length, &length) == 0 &&
           length > 0;
}

typedef struct {
    FILE *text;
    size_t count;
    char last[1024];
} Listing;

static herr_t list_dataset(hid_t group, const char *name, const H5L_info_t *link, void *state) {
    (void)link;
    Listing *listing = state;
    hsize_t extents[H5S_MAX_RANK];
    const int axes = extents_of(extents, group, name);
    if (axes <= 0) return 0;
    snprintf(listing->last, sizeof listing->last, "%s", name);
    if (listing->count++ >= MOST_LISTED) return 0;
    fprintf(listing->text, "\n  /%s  (", name);
    for (int axis = 0; axis < axes; axis++)
        fprintf(listing->text, "%s%llu", axis ? " x " : "", (unsigned long long)extents[axis]);
    fprintf(listing->text, ")");
    return 0;
}

Status hdf5_open_object(Pool *pool, hid_t *object, const char *path, const char *inner) {
    SCOPED_HID(access, H5I_INVALID_HID);
    TRY(hdf5_file_access(&access));
    SCOPED_HID(file, H5Fopen(path, H5F_ACC_RDONLY, access)); // stays open while the object does
    TRY_HDF5(file);
    const bool exists =
        hdf5_keep(pool, object, H5Oopen(file, inner ? inner : "/", H5P_DEFAULT)) == OK;
    if (exists && inner && H5Iget_type(*object) == H5I_DATASET) return OK;
    if (exists && inner && hdf5_group_is_table(*object)) return OK;

    SCOPED_POOL(scratch);
    TextBuilder *builder;
    const char *list;
    TRY(text_start(&scratch, &builder));
    Listing listing = {.text = builder->stream};
    TRY_HDF5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &listing));
    if (listing.count > MOST_LISTED) fprintf(listing.text, "\n  ... (h5ls -r lists them all)");
    TRY(text_finish(&list, builder));
    if (listing.count == 0) return FAIL("it holds no arrays");
    if (inner && exists)
        return FAIL("%s is neither a dataset nor a table; choose from:%s", inner, list);
    if (inner) return FAIL("it has no %s; choose from:%s", inner, list);
    if (listing.count == 1)
        return hdf5_keep(pool, object, H5Oopen(file, listing.last, H5P_DEFAULT));
    if (exists && hdf5_group_is_table(*object)) return OK;
    return FAIL("it holds %zu datasets; name one, as in %s:/%s%s", listing.count, path,
                listing.last, list);
}

Status hdf5_memory_type(Pool *pool, hid_t *memory_type, ValueType type) {
    const hid_t native[VALUE_TYPE_COUNT] = {
        H5T_NATIVE_INT8,  H5T_NATIVE_UINT8,  H5T_NATIVE_INT8,  H5T_NATIVE_UINT16,
        H5T_NATIVE_INT16, H5T_NATIVE_UINT32, H5T_NATIVE_INT32, H5T_NATIVE_UINT64,
        H5T_NATIVE_INT64, H5T_NATIVE_FLOAT,  H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
    TRY(hdf5_keep(pool, memory_type, H5Tcopy(native[type])));
    if (type == VALUE_FLOAT16) { // built in only from HDF5 1.14.4
        TRY_HDF5(H5Tset_fields(*memory_type, 15, 10, 5, 0, 10));
        TRY_HDF5(H5Tset_size(*memory_type, 2));
        TRY_HDF5(H5Tset_ebias(*memory_type, 15));
    }
    return OK;
}

// In the dataset's own type first, because 1e20 as a float is not 1e20 as a double.
static Status read_fill_attribute(double *fills, size_t *count, hid_t dataset, const char *name) {
    if (H5Aexists(dataset, name) <= 0) return OK;
    SCOPED_HID(attribute, H5Aopen(dataset, name, H5P_DEFAULT));
    TRY_HDF5(attribute);
    SCOPED_HID(space, H5Aget_space(attribute));
    SCOPED_HID(type, H5Dget_type(dataset));
    double *fill = &fills[*count];
    if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, H5T_NATIVE_DOUBLE, fill) < 0)
        return FAIL("its attribute %s is not one number", name);
    if (H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float)) *fill = (float)*fill;
    ++*count;
    return OK;
}

Status hdf5_find_fills(double *fills, size_t *count, hid_t dataset) {
    SCOPED_HID(creation, H5Dget_create_plist(dataset));
    TRY_HDF5(creation);
    H5D_fill_value_t defined;
    TRY_HDF5(H5Pfill_value_defined(creation, &defined));
    *count = 0;
    if (defined == H5D_FILL_VALUE_USER_DEFINED) {
        TRY_HDF5(H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, fills));
        *count = fills[0] != 0; // programs declare 0 as a matter of course, and mean it as data
    }
    TRY(read_fill_attribute(fills, count, dataset, "_FillValue"));
    return read_fill_attribute(fills, count, dataset, "missing_value");
}

// Steps to the next chunk in C order. False after the last.
static bool next_chunk(hsize_t *corner, const hsize_t *chunk, const hsize_t *extents, int axes) {
    for (int axis = axes - 1; axis >= 0; corner[axis--] = 0)
        if ((corner[axis] += chunk[axis]) < extents[axis]) return true;
    return false;
}

Status hdf5_find_unwritten(Pool *pool, bool **unwritten, hid_t dataset) {
    enum { MOST_UNWRITTEN_CHUNKS = 1 << 22 };
    SCOPED_HID(creation, H5Dget_create_plist(dataset));
    TRY_HDF5(creation);
    SCOPED_HID(space, H5Dget_space(dataset));
    TRY_HDF5(space);
    *unwritten = NULL;
    const H5D_layout_t layout = H5Pget_layout(creation);
    if (layout != H5D_VIRTUAL && H5Pget_external_count(creation) == 0 &&
        H5Dget_storage_size(dataset) == 0)
        return FAIL("nothing was ever written to the dataset");
    if (layout != H5D_CHUNKED) return OK;

    hsize_t extents[H5S_MAX_RANK], chunk[H5S_MAX_RANK], corner[H5S_MAX_RANK] = {0}, written;
    const int axes = H5Sget_simple_extent_dims(space, extents, NULL);
    TRY_HDF5(axes);
    TRY_HDF5(H5Pget_chunk(creation, axes, chunk));
    TRY_HDF5(H5Dget_num_chunks(dataset, space, &written));
    double chunks = 1;
    for (int axis = 0; axis < axes; axis++)
        chunks *= (double)divide_up(extents[axis], chunk[axis]);
    if ((double)written >= chunks) return OK;
    if (chunks - (double)written > MOST_UNWRITTEN_CHUNKS || chunks > 1000.0 * (double)written)
        return FAIL("its shape claims %.0f chunks, but only %llu were written", chunks,
                    (unsigned long long)written);
    TRY(POOL_ALLOC(pool, unwritten, extents[0]));
    do {
        hsize_t bytes = 0;
        if (H5Dget_chunk_storage_size(dataset, corner, &bytes) < 0 || bytes == 0)
            memset(*unwritten + corner[0], true, min_size(chunk[0], extents[0] - corner[0]));
    } while (next_chunk(corner, chunk, extents, axes));
    return OK;
}
