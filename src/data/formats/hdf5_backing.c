#include "data/formats/hdf5_backing.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data/formats/hdf5_file.h"
#include "data/formats/hdf5_filters.h"
#include "data/values/text.h"

// Past these limits a shape is taken to be a mistake, and not searched chunk by chunk.
enum { MOST_UNWRITTEN_CHUNKS = 1 << 22, MOST_CHUNKS_PER_WRITTEN = 1000 };
enum { DEEPEST_NESTING = 8 }; // of virtual datasets, which may name each other in a circle

typedef struct {
    Pool *pool;
    Backing *backing;
    Conventions *conventions;
    hid_t dataset, creation, space;
    const char *path; // of the dataset's own file
    int depth;
} Search;

static Status find_backing(Search search);

static Status add_file(const Search *search, const char *path) {
    Backing *backing = search->backing;
    TRY(POOL_GROW(search->pool, &backing->files, &backing->file_capacity, backing->file_count + 1));
    return pool_format(search->pool, &backing->files[backing->file_count++], "%s", path);
}

// Joins it to the last hole if it continues that along the first axis.
static Status add_hole(const Search *search, const Box *hole) {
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

static Box box_between(const hsize_t *first, const hsize_t *last, int axes) {
    Box box = {.axes = axes};
    for (int axis = 0; axis < axes; axis++)
        box.along[axis] = (Range){first[axis], last[axis] + 1 - first[axis]};
    return box;
}

// Chunks.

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
            TRY(add_hole(search, &box));
    }
    return OK;
}

// External files.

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
        TRY(add_file(search, path));
        left -= used;
    }
    return OK;
}

// Virtual datasets.

// Gives NULL unless `folder` holds a file of that name.
static Status look_in(Pool *pool, const char **path, const char *folder, const char *name) {
    TRY(pool_format(pool, path, "%s/%s", folder, name));
    if (access(*path, F_OK) != 0) *path = NULL;
    return OK;
}

static Status folder_of(Pool *pool, const char **folder, const char *path) {
    const char *slash = strrchr(path, '/');
    return pool_format(pool, folder, "%.*s", slash ? (int)(slash - path) : 1, slash ? path : ".");
}

// Looks where HDF5 will, in its order: at an absolute name, under HDF5_VDS_PREFIX, beside the
// virtual dataset, in the current folder, and beside the file that a symbolic link leads to.
static Status locate_source(Pool *pool, const char **path, const char *name, const char *parent) {
    static const char origin[] = "${ORIGIN}";
    *path = strcmp(name, ".") == 0 ? parent : name;
    if (*path == parent || (*name == '/' && access(name, F_OK) == 0)) return OK;
    const char *relative = *name == '/' ? strrchr(name, '/') + 1 : name;
    const char *variable = getenv("HDF5_VDS_PREFIX"), *beside, *prefixes;
    TRY(folder_of(pool, &beside, parent));
    TRY(pool_format(pool, &prefixes, "%s", variable ? variable : ""));
    *path = NULL;
    for (char *rest = (char *)prefixes; rest && !*path;) {
        const char *folder = strsep(&rest, ":");
        if (strncmp(folder, origin, strlen(origin)) == 0)
            TRY(pool_format(pool, &folder, "%s/%s", beside, folder + strlen(origin)));
        if (*folder) TRY(look_in(pool, path, folder, relative));
    }
    if (!*path) TRY(look_in(pool, path, beside, relative));
    if (!*path) TRY(look_in(pool, path, ".", relative));
    char resolved[PATH_MAX];
    if (!*path && realpath(parent, resolved)) {
        TRY(folder_of(pool, &beside, resolved));
        TRY(look_in(pool, path, beside, relative));
    }
    return *path ? OK
                 : FAIL("the file is missing; put it back, or name its folder in HDF5_VDS_PREFIX");
}

// In the name of a source, %b is the number of the block that it fills, and %% is %.
static Status expand_name(Pool *pool, const char **name, const char *pattern, size_t block) {
    TextBuilder *builder;
    TRY(text_start(pool, &builder));
    for (const char *at = pattern; *at; at++) {
        const bool is_escape = at[0] == '%' && at[1];
        if (is_escape) at++;
        if (is_escape && *at == 'b')
            fprintf(builder->stream, "%zu", block);
        else
            fputc(*at, builder->stream);
    }
    return text_finish(name, builder);
}

// One rule of a virtual dataset: which of its values come from where.
typedef struct {
    char file[PATH_MAX], dataset[PATH_MAX];
    hid_t here, there; // the selections in the virtual dataset and in its source
    size_t blocks;     // that an unlimited rule has within the dataset, or 0 for a limited one
} Mapping;

// The part of a source that is used.
static Status find_used(Box *used, const Mapping *mapping, const Shape *source) {
    const Box whole = box_of_shape(source);
    *used = whole;
    if (mapping->blocks) return OK; // the dataset ends where such a source does
    bool fits = box_values(&whole) == (size_t)H5Sget_select_npoints(mapping->here);
    if (H5Sget_select_type(mapping->there) != H5S_SEL_ALL) {
        hsize_t first[H5S_MAX_RANK], last[H5S_MAX_RANK];
        TRY_HDF5(H5Sget_select_bounds(mapping->there, first, last));
        fits = H5Sget_simple_extent_ndims(mapping->there) == whole.axes;
        if (fits) *used = box_between(first, last, whole.axes);
        const Box present = box_overlap(used, &whole);
        fits = fits && box_values(&present) == box_values(used);
    }
    if (fits) return OK;
    return FAIL("it is now %s, which is not what was mapped", shape_text(source).text);
}

// HDF5 passes on a source's stored numbers, but not the attributes that say what they stand for.
static Status adopt_conventions(Conventions *whole, const Conventions *part) {
    const bool is_packed_alike =
        whole->is_packed && whole->scale == part->scale && whole->offset == part->offset;
    if (part->is_packed && !is_packed_alike)
        return FAIL("it has a scale_factor and add_offset that the virtual dataset lacks; name the "
                    "sources themselves, by a pattern");
    whole->nan_is_fill |= part->nan_is_fill;
    for (size_t i = 0; i < part->fill_count; i++)
        if (!conventions_add_fill(whole, part->fills[i]))
            return FAIL("the sources declare more than %d fill values", MOST_FILLS);
    if (part->has_valid_range && !whole->has_valid_range) {
        whole->has_valid_range = true;
        whole->valid_low = part->valid_low;
        whole->valid_high = part->valid_high;
    }
    return OK;
}

static Status check_source(const Search *search, const Mapping *mapping, const char *file,
                           const char *name) {
    SCOPED_POOL(scratch);
    const char *path;
    hid_t dataset;
    TRY(locate_source(&scratch, &path, file, search->path));
    TRY(hdf5_open_object(&scratch, &dataset, path, name));

    Meaning meaning = {0};
    SCOPED_HID(type, H5Dget_type(dataset));
    TRY_HDF5(type);
    if (H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT)
        TRY(hdf5_find_meaning(&meaning, dataset));
    Backing source;
    TRY(find_backing(
        (Search){&scratch, &source, &meaning.conventions, dataset, .depth = search->depth + 1}));
    TRY(adopt_conventions(search->conventions, &meaning.conventions));

    Box used;
    TRY(find_used(&used, mapping, &source.shape));
    for (size_t i = 0; !meaning.unwritten_is_fill && i < source.hole_count; i++) {
        const Box lost = box_overlap(&used, &source.holes[i]);
        if (box_values(&lost))
            return FAIL("parts of it were never written; name the sources themselves, by a "
                        "pattern, to leave those samples out");
    }
    if (source.chunk.axes == search->backing->shape.axes) search->backing->chunk = source.chunk;
    for (size_t i = 0; i < source.file_count; i++)
        TRY(add_file(search, source.files[i]));
    return OK;
}

// Takes what a mapping fills out of the selection `unmapped`.
static Status subtract_mapping(hid_t unmapped, Mapping *mapping, const Shape *shape) {
    if (H5Sget_select_type(mapping->here) == H5S_SEL_ALL) {
        TRY_HDF5(H5Sselect_none(unmapped));
        return OK;
    }
    if (H5Sis_regular_hyperslab(mapping->here) <= 0) {
        if (H5Sget_select_npoints(unmapped) > 0)
            TRY_HDF5(H5Smodify_select(unmapped, H5S_SELECT_NOTB, mapping->here));
        return OK;
    }
    hsize_t start[H5S_MAX_RANK], stride[H5S_MAX_RANK], count[H5S_MAX_RANK], block[H5S_MAX_RANK];
    TRY_HDF5(H5Sget_regular_hyperslab(mapping->here, start, stride, count, block));
    for (int axis = 0; axis < shape->axes; axis++) {
        if (count[axis] != H5S_UNLIMITED && block[axis] != H5S_UNLIMITED) continue;
        const size_t rest = shape->extent[axis] - min_size(start[axis], shape->extent[axis]);
        if (block[axis] == H5S_UNLIMITED) block[axis] = max_size(rest, 1);
        if (count[axis] == H5S_UNLIMITED) count[axis] = max_size(divide_up(rest, stride[axis]), 1);
        mapping->blocks = count[axis];
    }
    TRY_HDF5(H5Sselect_hyperslab(unmapped, H5S_SELECT_NOTB, start, stride, count, block));
    return OK;
}

static Status check_mapping(const Search *search, hid_t unmapped, size_t index) {
    SCOPED_POOL(scratch);
    Mapping mapping = {0};
    TRY_HDF5(H5Pget_virtual_filename(search->creation, index, mapping.file, PATH_MAX));
    TRY_HDF5(H5Pget_virtual_dsetname(search->creation, index, mapping.dataset, PATH_MAX));
    TRY(hdf5_keep(&scratch, &mapping.here, H5Pget_virtual_vspace(search->creation, index)));
    if (H5Sget_select_type(mapping.here) == H5S_SEL_NONE) return OK;
    TRY(hdf5_keep(&scratch, &mapping.there, H5Pget_virtual_srcspace(search->creation, index)));
    TRY(subtract_mapping(unmapped, &mapping, &search->backing->shape));

    const bool is_numbered = strstr(mapping.file, "%b") || strstr(mapping.dataset, "%b");
    const size_t sources = is_numbered ? max_size(mapping.blocks, 1) : 1;
    for (size_t block = 0; block < sources; block++) {
        const char *file, *name;
        TRY(expand_name(&scratch, &file, mapping.file, block));
        TRY(expand_name(&scratch, &name, mapping.dataset, block));
        TRY(status_in(check_source(search, &mapping, file, name), "its source %s:%s", file, name));
    }
    return OK;
}

static Status check_virtual(const Search *search) {
    const Shape *shape = &search->backing->shape;
    if (search->depth == DEEPEST_NESTING) return FAIL("virtual datasets are nested too deeply");
    hsize_t origin[MAX_STORED_AXES] = {0}, extents[MAX_STORED_AXES];
    SCOPED_HID(unmapped, H5Scopy(search->space));
    TRY_HDF5(unmapped);
    TRY_HDF5(H5Sget_simple_extent_dims(unmapped, extents, NULL));
    TRY_HDF5(H5Sselect_hyperslab(unmapped, H5S_SELECT_SET, origin, NULL, extents, NULL));
    size_t mappings;
    TRY_HDF5(H5Pget_virtual_count(search->creation, &mappings));
    for (size_t i = 0; i < mappings; i++)
        TRY(check_mapping(search, unmapped, i));
    if (H5Sget_select_npoints(unmapped) == 0) return OK;

    SCOPED_POOL(scratch);
    const hssize_t holes = H5Sget_select_hyper_nblocks(unmapped);
    TRY_HDF5(holes);
    hsize_t *corners; // [holes][first, last][axes]
    TRY(POOL_ALLOC(&scratch, &corners, (size_t)holes * 2 * shape->axes));
    TRY_HDF5(H5Sget_select_hyper_blocklist(unmapped, 0, holes, corners));
    for (hssize_t i = 0; i < holes; i++) {
        const hsize_t *first = corners + i * 2 * shape->axes;
        const Box hole = box_between(first, first + shape->axes, shape->axes);
        TRY(add_hole(search, &hole));
    }
    return OK;
}

static Status find_backing(Search search) {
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
    TRY(add_file(&search, path));
    TRY(hdf5_prepare_filters(search.creation));

    const H5D_layout_t layout = H5Pget_layout(search.creation);
    const int external_files = H5Pget_external_count(search.creation);
    if (layout == H5D_VIRTUAL) return check_virtual(&search);
    if (values == 0) return OK;
    if (external_files > 0) return check_external_files(&search, external_files);
    if (H5Dget_storage_size(search.dataset) == 0)
        return FAIL("nothing was ever written to the dataset");
    return layout == H5D_CHUNKED ? find_unwritten_chunks(&search) : OK;
}

Status hdf5_find_backing(Pool *pool, Backing *backing, Conventions *conventions, hid_t dataset) {
    return find_backing((Search){pool, backing, conventions, dataset, .depth = 0});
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
