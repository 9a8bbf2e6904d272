// Follows a virtual dataset to its sources, and finds the parts that none of them fills.
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "data/formats/hdf5_file.h"
#include "data/formats/hdf5_search.h"
#include "data/values/text.h"

enum { DEEPEST_NESTING = 8 }; // of virtual datasets, which may name each other in a circle

static Box box_between(const hsize_t *first, const hsize_t *last, int axes) {
    Box box = {.axes = axes};
    for (int axis = 0; axis < axes; axis++)
        box.along[axis] = (Range){first[axis], last[axis] + 1 - first[axis]};
    return box;
}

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
    TRY(search_dataset(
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
        TRY(search_add_file(search, source.files[i]));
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

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// HDF5 keeps every source open, and takes one that it cannot open for one that holds only fills.
static Status make_room_for_files(Backing *backing) {
    enum { SPARE_FILES = 128 }; // for MPI, checkpoints and other data
    qsort(backing->files, backing->file_count, sizeof *backing->files, compare_paths);
    size_t distinct = 1;
    for (size_t i = 1; i < backing->file_count; i++)
        if (strcmp(backing->files[i], backing->files[distinct - 1]) != 0)
            backing->files[distinct++] = backing->files[i];
    backing->file_count = distinct;

    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return FAIL_ERRNO("cannot get the limit on files");
    if (distinct + SPARE_FILES > limit.rlim_max)
        return FAIL("its %zu files must all be open at once, which the limit of %llu (ulimit -Hn) "
                    "leaves no room for; name the sources themselves, by a pattern",
                    distinct, (unsigned long long)limit.rlim_max);
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 ? OK
                                                 : FAIL_ERRNO("cannot raise the limit on files");
}

Status search_virtual(const Search *search) {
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
    TRY(make_room_for_files(search->backing));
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
        TRY(search_add_hole(search, &hole));
    }
    return OK;
}
