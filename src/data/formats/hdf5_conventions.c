#include "data/formats/hdf5_conventions.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "data/formats/hdf5_file.h"

static const double largest_half = 65504;

// What NetCDF writes for "no value" in a variable without a _FillValue.
static const double default_fills[VALUE_TYPE_COUNT] = {
    [VALUE_UINT8] = 255,
    [VALUE_INT8] = -127,
    [VALUE_UINT16] = 65535,
    [VALUE_INT16] = -32767,
    [VALUE_UINT32] = 4294967295.0,
    [VALUE_INT32] = -2147483647,
    [VALUE_UINT64] = 18446744073709551614.0,
    [VALUE_INT64] = -9223372036854775806.0,
    [VALUE_FLOAT32] = 9.9692099683868690e36,
    [VALUE_FLOAT64] = 9.9692099683868690e36,
};

// The numbers of one attribute. There are none if the dataset lacks it.
typedef struct {
    double values[MOST_FILLS];
    size_t count;
    bool are_floats, are_single;
} Numbers;

// Some writers give numbers as text, such as "-9999.9" or "0, 100".
static Status parse_numbers(Numbers *numbers, hid_t dataset, const char *name) {
    static const char separators[] = " ,;[]";
    const AttributeText attribute = hdf5_attribute_text(dataset, name);
    const char *rest = attribute.text + strspn(attribute.text, separators);
    while (*rest) {
        char *end;
        const double value = strtod(rest, &end);
        if (end == rest || numbers->count == MOST_FILLS)
            return FAIL("its attribute %s is '%.40s', and must be numbers", name, attribute.text);
        numbers->values[numbers->count++] = value;
        rest = end + strspn(end, separators);
    }
    return OK;
}

static Status read_numbers(Numbers *numbers, hid_t dataset, const char *name, size_t most) {
    *numbers = (Numbers){0};
    if (H5Aexists(dataset, name) <= 0) return OK;
    SCOPED_HID(attribute, H5Aopen(dataset, name, H5P_DEFAULT));
    TRY_HDF5(attribute);
    SCOPED_HID(type, H5Aget_type(attribute));
    TRY_HDF5(type);
    SCOPED_HID(space, H5Aget_space(attribute));
    TRY_HDF5(space);
    if (H5Tget_class(type) == H5T_STRING) {
        TRY(parse_numbers(numbers, dataset, name));
    } else {
        numbers->count = H5Sget_simple_extent_npoints(space);
        numbers->are_floats = H5Tget_class(type) == H5T_FLOAT;
        numbers->are_single = numbers->are_floats && H5Tget_size(type) <= sizeof(float);
        if (numbers->count <= most && H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers->values) < 0)
            return FAIL("its attribute %s does not hold numbers", name);
    }
    if (numbers->count <= most) return OK;
    return FAIL("its attribute %s has %zu numbers, and can have only %zu", name, numbers->count,
                most);
}

static Status find_stored_type(ValueType *type, hid_t dataset) {
    SCOPED_HID(stored, H5Dget_type(dataset));
    TRY_HDF5(stored);
    const H5T_class_t class = H5Tget_class(stored);
    if (class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM)
        return FAIL("the dataset holds neither integers nor floats%s",
                    class == H5T_COMPOUND ? "; store complex numbers as two channels" : "");
    char family = 'f';
    if (class != H5T_FLOAT) family = H5Tget_sign(stored) == H5T_SGN_NONE ? 'u' : 'i';
    if (!value_type_find(type, family, H5Tget_size(stored))) *type = VALUE_FLOAT64;

    const AttributeText matlab_class = hdf5_attribute_text(dataset, "MATLAB_class");
    if (strcmp(matlab_class.text, "char") == 0 || H5Aexists(dataset, "MATLAB_object_decode") > 0)
        return FAIL("it is a MATLAB %s, not an array of numbers", matlab_class.text);
    if (H5Aexists(dataset, "MATLAB_empty") > 0) return FAIL("it holds no samples");
    const bool is_h5py_bool = class == H5T_ENUM && H5Tget_member_index(stored, "TRUE") >= 0;
    if (is_h5py_bool || strcmp(matlab_class.text, "logical") == 0) *type = VALUE_BOOL;
    return OK;
}

static double count_of_integers(ValueType type) {
    return exp2(8.0 * (double)value_types[type].bytes);
}

// The number of `meaning->type` that has the bits which `number` has when it is stored. Without
// this, 1e20 as a double would not find 1e20 as a float, nor -1 an unsigned 255.
static double as_stored(double number, const Meaning *meaning) {
    if (meaning->type == VALUE_FLOAT32) return (float)number;
    if (meaning->type == VALUE_FLOAT16 && fabs(number) <= largest_half) {
        uint16_t half;
        values_narrow(&half, &number, VALUE_FLOAT16, 1);
        values_widen(&number, &half, VALUE_FLOAT16, 1);
    }
    if (meaning->type == meaning->stored_type) return number;
    const double all = count_of_integers(meaning->type);
    if (value_types[meaning->type].family == 'u') return number < 0 ? number + all : number;
    return number >= all / 2 ? number - all : number;
}

static Status find_packing(Meaning *meaning, hid_t dataset) {
    Numbers scale, offset;
    TRY(read_numbers(&scale, dataset, "scale_factor", 1));
    TRY(read_numbers(&offset, dataset, "add_offset", 1));
    Conventions *conventions = &meaning->conventions;
    conventions->scale = scale.count ? scale.values[0] : 1;
    conventions->offset = offset.count ? offset.values[0] : 0;
    conventions->is_packed = conventions->scale != 1 || conventions->offset != 0;
    if (!isnormal(conventions->scale) || !isfinite(conventions->offset))
        return FAIL(
            "its values cannot be unpacked with a scale_factor of %g and an add_offset of %g",
            conventions->scale, conventions->offset);

    // Values have the type of these attributes, unless a float would lose stored digits.
    const bool are_single =
        (!scale.count || scale.are_single) && (!offset.count || offset.are_single);
    const bool fits_single =
        value_type_common(meaning->stored_type, VALUE_FLOAT32) == VALUE_FLOAT32;
    conventions->unpacked_type = are_single && fits_single ? VALUE_FLOAT32 : VALUE_FLOAT64;
    return OK;
}

// The limits are meant to be stored numbers, but many packed files give them as unpacked floats.
static double stored_limit(const Numbers *numbers, const Meaning *meaning) {
    const Conventions *conventions = &meaning->conventions;
    if (conventions->is_packed && numbers->are_floats && value_type_is_whole(meaning->type))
        return nearbyint((numbers->values[0] - conventions->offset) / conventions->scale);
    return as_stored(numbers->values[0], meaning);
}

typedef struct {
    Numbers range, low, high;
} Limits;

static Status read_limits(Limits *limits, hid_t dataset) {
    TRY(read_numbers(&limits->range, dataset, "valid_range", 2));
    TRY(read_numbers(&limits->low, dataset, "valid_min", 1));
    TRY(read_numbers(&limits->high, dataset, "valid_max", 1));
    if (limits->range.count == 1) return FAIL("its attribute valid_range must be two numbers");
    if (limits->range.count == 0) return OK;
    limits->low = limits->high = limits->range;
    limits->high.values[0] = limits->range.values[1];
    return OK;
}

// Classic NetCDF has no unsigned types. Its writers say _Unsigned, or give bytes a valid range
// that only unsigned ones have: 0 to 255, which as signed bytes is 0 to -1.
static void find_sign(Meaning *meaning, const Limits *limits, hid_t dataset) {
    const ValueTypeInfo *stored = &value_types[meaning->stored_type];
    const AttributeText is_unsigned = hdf5_attribute_text(dataset, "_Unsigned");
    const double high = limits->high.values[0];
    const bool range_is_unsigned = meaning->stored_type == VALUE_INT8 && limits->low.count &&
                                   limits->low.values[0] >= 0 && !limits->high.are_floats &&
                                   (high > INT8_MAX || high < 0);
    char family = stored->family;
    if (family == 'i' && (strcasecmp(is_unsigned.text, "true") == 0 || range_is_unsigned))
        family = 'u';
    else if (family == 'u' && strcasecmp(is_unsigned.text, "false") == 0)
        family = 'i';
    (void)value_type_find(&meaning->type, family, stored->bytes); // every size has both signs
}

static void set_valid_range(Meaning *meaning, const Limits *limits) {
    Conventions *conventions = &meaning->conventions;
    const bool are_unpacked = limits->low.are_floats || limits->high.are_floats;
    const bool is_reversed =
        are_unpacked && value_type_is_whole(meaning->type) && conventions->scale < 0;
    const Numbers *low = is_reversed ? &limits->high : &limits->low;
    const Numbers *high = is_reversed ? &limits->low : &limits->high;
    conventions->has_valid_range = low->count || high->count;
    conventions->valid_low = low->count ? stored_limit(low, meaning) : -INFINITY;
    conventions->valid_high = high->count ? stored_limit(high, meaning) : INFINITY;
}

static bool is_netcdf(hid_t dataset) {
    static const char *const marks_of_file[] = {"_NCProperties", "_nc3_strict", "Conventions"};
    static const char *const marks_of_variable[] = {"_Netcdf4Coordinates", "_Netcdf4Dimid"};
    for (size_t i = 0; i < COUNT_OF(marks_of_file); i++)
        if (H5Aexists_by_name(dataset, "/", marks_of_file[i], H5P_DEFAULT) > 0) return true;
    for (size_t i = 0; i < COUNT_OF(marks_of_variable); i++)
        if (H5Aexists(dataset, marks_of_variable[i]) > 0) return true;
    char path[PATH_MAX]; // files from before NetCDF 4.4.1 may have only their name to show
    return H5Fget_name(dataset, path, sizeof path) > 0 &&
           (path_has_extension(path, ".nc") || path_has_extension(path, ".nc4"));
}

static Status add_fills(Meaning *meaning, const double *fills, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!conventions_add_fill(&meaning->conventions, as_stored(fills[i], meaning)))
            return FAIL("it declares more than %d fill values", MOST_FILLS);
    return OK;
}

// HDF5 has a fill value of its own, which is what it gives for parts that were never written.
static Status add_own_fill(Meaning *meaning, hid_t dataset) {
    SCOPED_HID(creation, H5Dget_create_plist(dataset));
    TRY_HDF5(creation);
    H5D_fill_value_t defined;
    H5D_fill_time_t when;
    double fill;
    TRY_HDF5(H5Pfill_value_defined(creation, &defined));
    TRY_HDF5(H5Pget_fill_time(creation, &when));
    if (defined != H5D_FILL_VALUE_USER_DEFINED) return OK;
    TRY_HDF5(H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &fill));

    // Programs declare 0 as a matter of course and mean it as data. NetCDF declares its default.
    const bool is_default = fill == default_fills[meaning->stored_type] && is_netcdf(dataset);
    if (fill != 0 && !is_default) TRY(add_fills(meaning, &fill, 1));
    fill = as_stored(fill, meaning);
    conventions_apply(&fill, 1, &meaning->conventions);
    meaning->unwritten_is_fill = isnan(fill) && when != H5D_FILL_TIME_NEVER;
    return OK;
}

// The default for floats is data in no file. Those for integers are data outside NetCDF. Inside it
// they are for bytes, which need all their numbers, and where _Unsigned moves them to mid-range.
static bool follows_default_fill(const Meaning *meaning, hid_t dataset) {
    if (!value_type_is_whole(meaning->type)) return meaning->type != VALUE_FLOAT16;
    return value_types[meaning->type].bytes > 1 && meaning->type == meaning->stored_type &&
           is_netcdf(dataset);
}

static Status find_fills(Meaning *meaning, hid_t dataset) {
    Numbers declared, missing;
    TRY(read_numbers(&declared, dataset, "_FillValue", MOST_FILLS));
    TRY(read_numbers(&missing, dataset, "missing_value", MOST_FILLS));
    TRY(add_fills(meaning, declared.values, declared.count));
    TRY(add_fills(meaning, missing.values, missing.count));

    if (!declared.count && follows_default_fill(meaning, dataset))
        TRY(add_fills(meaning, &default_fills[meaning->type], 1));
    return add_own_fill(meaning, dataset);
}

Status hdf5_find_meaning(Meaning *meaning, hid_t dataset) {
    Limits limits;
    *meaning = (Meaning){0};
    TRY(find_stored_type(&meaning->stored_type, dataset));
    meaning->type = meaning->stored_type;
    if (meaning->type == VALUE_BOOL) return OK;
    TRY(read_limits(&limits, dataset));
    find_sign(meaning, &limits, dataset);
    TRY(find_packing(meaning, dataset));
    set_valid_range(meaning, &limits);
    return find_fills(meaning, dataset);
}

Status hdf5_interpret(double *values, ValueType *type, size_t count, hid_t dataset) {
    Meaning meaning;
    TRY(hdf5_find_meaning(&meaning, dataset));
    for (size_t i = 0; meaning.type != meaning.stored_type && i < count; i++)
        values[i] = as_stored(values[i], &meaning);
    conventions_apply(values, count, &meaning.conventions);
    *type = meaning.conventions.is_packed ? meaning.conventions.unpacked_type : meaning.type;
    return OK;
}
