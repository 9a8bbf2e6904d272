#include "data/formats/hdf5_backing.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "data/formats/hdf5_file.h"
#include "data/formats/hdf5_filters.h"
#include "data/formats/hdf5_search.h"

// Past these limits a shape is taken to be a mistake, and not searched chunk by chunk.
enum { MOST_UNWRITTEN_CHUNKS = 1 << 22, MOST_CHUNKS_PER_WRITTEN = 1000 };

Status search_add_file(const Search *search, const char *path) {
    Backing *backing = search->backing;
    TRY(POOL_GROW(search->pool, &backing->files, &backing->file_capacity, backing->file_count + 1));
    return pool_format(search->pool, &backing->files[backing->file_count++], "%s", path);
}

// Joins it to the last hole if it continues that along the first axis.
Status search_add_hole(const Search *search, const Box *hole) {
    Backing *backing = search->backing;
    Box *last = backing->hole_count ? &backing->holes[backing->hole_count - 1] : NULL;
    if (last && range_end(last->along[0]) == hole->along[0].first &&
        memcmp(last->along + 1, hole->along + 1, (hole->axes - 1) * sizeof(Range)) == 0) {
        last->along[0].count += hole->along[0].count;
        return OK;
    }
    TRY(POOL_GROW(search->pool, &backing->holes, &backing->hole_capacity, backing->hole_count + 1));
    backing->holes[backing->hole_count++] = *hole;
    return OK;
}

static Shape shape_of(const hsize_t *extents, int axes) {
    Shape shape = {.axes = axes};
    for (int axis = 0; axis < axes; axis++)
        shape.extent[axis] = extents[axis];
    return shape;
}

static Status find_unwritten_chunks(const Search *search) {
    Backing *backing = search->backing;
    const Box whole = box_of_shape(&backing->shape);
    hsize_t chunk[MAX_STORED_AXES], written;
    TRY_HDF5(H5Pget_chunk(search->creation, whole.axes, chunk));
    TRY_HDF5(H5Dget_num_chunks(search->dataset, search->space, &written));
    backing->chunk = shape_of(chunk, whole.axes);
    const size_t count = box_tile_count(&whole, &backing->chunk);
    if (written >= count) return OK;
    if (count - written > MOST_UNWRITTEN_CHUNKS || count > MOST_CHUNKS_PER_WRITTEN * written)
        return FAIL("its shape claims %zu chunks, but only %llu were written", count,
                    (unsigned long long)written);
    backing->lacks_chunks = true;
    int first_axis_fastest[MAX_STORED_AXES];
    for (int axis = 0; axis < whole.axes; axis++)
        first_axis_fastest[axis] = whole.axes - 1 - axis;
    for (size_t i = 0; i < count; i++) {
        const Box box = box_tile(&whole, &backing->chunk, first_axis_fastest, i);
        hsize_t corner[MAX_STORED_AXES], bytes = 0;
        for (int axis = 0; axis < whole.axes; axis++)
            corner[axis] = box.along[axis].first;
        if (H5Dget_chunk_storage_size(search->dataset, corner, &bytes) < 0 || bytes == 0)
            TRY(search_add_hole(search, &box));
    }
    return OK;
}

static Status check_external_files(const Search *search, int count) {
    SCOPED_HID(access, H5Dget_access_plist(search->dataset));
    TRY_HDF5(access);
    SCOPED_HID(type, H5Dget_type(search->dataset));
    TRY_HDF5(type);
    char folder[PATH_MAX] = "", name[PATH_MAX] = "";
    TRY_HDF5(H5Pget_efile_prefix(access, folder, sizeof folder));
    size_t left = shape_values(&search->backing->shape) * H5Tget_size(type);
    for (int i = 0; i < count && left > 0; i++) {
        const char *path = name;
        off_t offset;
        hsize_t room;
        struct stat info;
        TRY_HDF5(H5Pget_external(search->creation, i, sizeof name - 1, name, &offset, &room));
        if (*folder && *name != '/') TRY(pool_format(search->pool, &path, "%s/%s", folder, name));
        if (stat(path, &info) != 0)
            return FAIL("its values are in the external file %s, which is missing; if that lies "
                        "beside it, set HDF5_EXTFILE_PREFIX='${ORIGIN}'",
                        path);
        const size_t used = min_size(room, left), needed = (size_t)offset + used;
        if ((size_t)info.st_size < needed)
            return FAIL("its external file %s is truncated: it has %lld bytes of %zu", path,
                        (long long)info.st_size, needed);
        TRY(search_add_file(search, path));
        left -= used;
    }
    return OK;
}

Status search_dataset(Search search) {
    SCOPED_POOL(scratch);
    char path[PATH_MAX];
    hsize_t extents[H5S_MAX_RANK];
    TRY(hdf5_keep(&scratch, &search.creation, H5Dget_create_plist(search.dataset)));
    TRY(hdf5_keep(&scratch, &search.space, H5Dget_space(search.dataset)));
    TRY_HDF5(H5Fget_name(search.dataset, path, sizeof path));
    search.path = path;
    const int axes = H5Sget_simple_extent_dims(search.space, extents, NULL);
    TRY_HDF5(axes);
    TRY(shape_check_axes(axes));
    *search.backing = (Backing){.shape = shape_of(extents, axes)};
    const size_t values = shape_values(&search.backing->shape);
    if (values == SIZE_MAX) return FAIL("its shape claims more values than a file can hold");
    TRY(search_add_file(&search, path));
    TRY(hdf5_prepare_filters(search.creation));

    const H5D_layout_t layout = H5Pget_layout(search.creation);
    const int external_files = H5Pget_external_count(search.creation);
    if (layout == H5D_VIRTUAL) return search_virtual(&search);
    if (values == 0) return OK;
    if (external_files > 0) return check_external_files(&search, external_files);
    if (H5Dget_storage_size(search.dataset) == 0)
        return FAIL("nothing was ever written to the dataset");
    return layout == H5D_CHUNKED ? find_unwritten_chunks(&search) : OK;
}

Status hdf5_find_backing(Pool *pool, Backing *backing, Conventions *conventions, hid_t dataset) {
    return search_dataset((Search){pool, backing, conventions, dataset, .depth = 0});
}

Status hdf5_find_unwritten(Pool *pool, bool **unwritten, hid_t dataset) {
    SCOPED_POOL(scratch);
    Backing backing;
    TRY(hdf5_find_backing(&scratch, &backing, &(Conventions){0}, dataset));
    *unwritten = NULL;
    if (backing.hole_count) TRY(POOL_ALLOC(pool, unwritten, backing.shape.extent[0]));
    for (size_t i = 0; i < backing.hole_count; i++) {
        const Range rows = backing.holes[i].along[0];
        memset(*unwritten + rows.first, true, rows.count);
    }
    return OK;
}
