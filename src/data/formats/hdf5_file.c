#include "data/formats/hdf5_file.h"

#include <limits.h>
#include <string.h>

#include "data/values/text.h"

enum { MOST_LISTED = 20 };
enum { GO_ON, STOP }; // what a visitor tells HDF5

static void release_handle(void *handle) {
    hdf5_release(handle);
}

Status hdf5_keep(Pool *pool, hid_t *kept, hid_t handle) {
    TRY_HDF5(*kept = handle);
    hid_t *slot;
    if (POOL_ALLOC(pool, &slot, 1) != OK) {
        hdf5_release(&handle);
        return FAILED;
    }
    *slot = handle;
    return pool_adopt(pool, slot, release_handle);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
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
    SCOPED_HID(stored, H5Aget_type(attribute));
    SCOPED_HID(type, H5Tcopy(stored)); // which, unlike the stored one, may be changed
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
    return starts_with(title.text, bare_dimension);
}

static herr_t compare_length(hid_t group, const char *name, const H5L_info_t *link, void *state) {
    (void)link;
    hsize_t extents[H5S_MAX_RANK], *length = state;
    if (hdf5_is_placeholder(group, name)) return GO_ON;
    if (extents_of(extents, group, name) != 1) return STOP;
    if (*length && extents[0] != *length) return STOP;
    *length = extents[0];
    return GO_ON;
}

bool hdf5_group_is_table(hid_t group) {
    hsize_t length = 0;
    return H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, compare_length, &length) == 0 &&
           length > 0;
}

// The datasets of a file that hold data, and do not only describe that of others.
typedef struct {
    FILE *text;
    size_t count;
    char last[1024];
    const char *described; // the names that attributes point to, each between spaces
    bool takes_all;        // as there is nothing else
} Listing;

// Collects the variables that a CF variable names as its coordinates, their bounds, and so on.
static herr_t note_references(hid_t group, const char *name, const H5L_info_t *link, void *names) {
    static const char *const attributes[] = {"coordinates",        "bounds",        "climatology",
                                             "grid_mapping",       "cell_measures", "formula_terms",
                                             "ancillary_variables"};
    (void)link;
    SCOPED_HID(dataset, H5Dopen2(group, name, H5P_DEFAULT));
    for (size_t i = 0; dataset >= 0 && i < COUNT_OF(attributes); i++) {
        const AttributeText attribute = hdf5_attribute_text(dataset, attributes[i]);
        if (*attribute.text) fprintf(names, " %s ", attribute.text);
    }
    return GO_ON;
}

static bool describes_others(hid_t group, const char *name, const char *described) {
    const char *slash = strrchr(name, '/');
    char word[NAME_MAX + sizeof "  "];
    snprintf(word, sizeof word, " %s ", slash ? slash + 1 : name);
    SCOPED_HID(dataset, H5Dopen2(group, name, H5P_DEFAULT));
    return strstr(described, word) ||
           strcmp(hdf5_attribute_text(dataset, "CLASS").text, "DIMENSION_SCALE") == 0;
}

static herr_t list_dataset(hid_t group, const char *name, const H5L_info_t *link, void *state) {
    (void)link;
    Listing *listing = state;
    hsize_t extents[H5S_MAX_RANK];
    const int axes = extents_of(extents, group, name);
    const bool is_matlabs_own = starts_with(name, "#refs#/") || starts_with(name, "#subsystem#/");
    if (axes <= 0 || is_matlabs_own || hdf5_is_placeholder(group, name)) return GO_ON;
    if (!listing->takes_all && describes_others(group, name, listing->described)) return GO_ON;
    snprintf(listing->last, sizeof listing->last, "%s", name);
    if (listing->count++ >= MOST_LISTED) return GO_ON;

    const bool is_reversed = H5Aexists_by_name(group, name, "MATLAB_class", H5P_DEFAULT) > 0;
    fprintf(listing->text, "\n  /%s  (", name);
    for (int i = 0; i < axes; i++)
        fprintf(listing->text, "%s%llu", i ? " x " : "",
                (unsigned long long)extents[is_reversed ? axes - 1 - i : i]);
    fprintf(listing->text, ")");
    return GO_ON;
}

static Status list_datasets(Pool *pool, Listing *listing, const char **list, hid_t file) {
    TextBuilder *names, *lines;
    TRY(text_start(pool, &names));
    TRY(text_start(pool, &lines));
    *listing = (Listing){.text = lines->stream};
    TRY_HDF5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_references, names->stream));
    TRY(text_finish(&listing->described, names));
    TRY_HDF5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, listing));
    listing->takes_all = listing->count == 0;
    if (listing->takes_all)
        TRY_HDF5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, listing));
    if (listing->count > MOST_LISTED) fprintf(listing->text, "\n  ... (h5ls -r lists them all)");
    return text_finish(list, lines);
}

static herr_t count_column(hid_t group, const char *name, const H5L_info_t *link, void *count) {
    (void)link;
    if (!hdf5_is_placeholder(group, name)) ++*(size_t *)count;
    return GO_ON;
}

// A lone vector is an array. With a coordinate beside it, such as time, the two are a table.
static bool is_unmistakably_table(hid_t group) {
    size_t columns = 0;
    return hdf5_group_is_table(group) &&
           H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, count_column, &columns) == 0 &&
           columns > 1;
}

// Opens the root's only member, if that is a group which is a table.
static bool open_only_table(Pool *pool, hid_t *object, hid_t file) {
    H5G_info_t root;
    return H5Gget_info(file, &root) >= 0 && root.nlinks == 1 &&
           hdf5_keep(pool, object,
                     H5Oopen_by_idx(file, "/", H5_INDEX_NAME, H5_ITER_INC, 0, H5P_DEFAULT)) == OK &&
           H5Iget_type(*object) == H5I_GROUP && is_unmistakably_table(*object);
}

// For a name that cannot be opened. Fails if that is because it links to another file.
static Status check_link(hid_t file, const char *name) {
    H5L_info_t link;
    char value[PATH_MAX];
    const char *path, *inner;
    if (H5Lget_info(file, name, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL)
        return OK;
    TRY_HDF5(H5Lget_val(file, name, value, sizeof value, H5P_DEFAULT));
    TRY_HDF5(
        H5Lunpack_elink_val(value, min_size(link.u.val_size, sizeof value), NULL, &path, &inner));
    return FAIL("%s is a link to %s:%s, which cannot be opened", name, path, inner);
}

Status hdf5_open_object(Pool *pool, hid_t *object, const char *path, const char *inner) {
    SCOPED_HID(access, H5I_INVALID_HID);
    TRY(hdf5_file_access(&access));
    TRY_HDF5(H5Pset_sieve_buf_size(access, 0)); // or a small sample would cost a read of 64 KB
    SCOPED_HID(file, H5Fopen(path, H5F_ACC_RDONLY, access)); // stays open while the object does
    TRY_HDF5(file);
    const bool exists =
        hdf5_keep(pool, object, H5Oopen(file, inner ? inner : "/", H5P_DEFAULT)) == OK;
    if (exists && H5Iget_type(*object) == H5I_DATASET) return OK;
    if (exists && (inner ? hdf5_group_is_table(*object) : is_unmistakably_table(*object)))
        return OK;
    if (!inner && open_only_table(pool, object, file)) return OK;

    if (!exists && inner) TRY(check_link(file, inner));

    SCOPED_POOL(scratch);
    Listing listing;
    const char *list;
    TRY(list_datasets(&scratch, &listing, &list, file));
    if (listing.count == 0) return FAIL("it holds no arrays");
    if (inner && exists)
        return FAIL("%s is neither a dataset nor a table; choose from:%s", inner, list);
    if (inner) return FAIL("it has no %s; choose from:%s", inner, list);
    if (listing.count == 1)
        return hdf5_keep(pool, object, H5Oopen(file, listing.last, H5P_DEFAULT));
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
        enum { FRACTION_BITS = 10, EXPONENT_BITS = 5, SIGN_AT = 15, EXPONENT_BIAS = 15 };
        TRY_HDF5(
            H5Tset_fields(*memory_type, SIGN_AT, FRACTION_BITS, EXPONENT_BITS, 0, FRACTION_BITS));
        TRY_HDF5(H5Tset_size(*memory_type, value_types[type].bytes));
        TRY_HDF5(H5Tset_ebias(*memory_type, EXPONENT_BIAS));
    }
    return OK;
}
