#include "cli/overwrite.h"

#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "comm/comm.h"
#include "data/formats/format.h"
#include "data/formats/image_file.h"
#include "data/output/hdf5_mark.h"
#include "store/run_folder.h"

static bool names_input(const Option *option) {
    if (option->type != OPTION_TEXT || option->letter == 'o') return false;
    return strstr(option->value_name, "DATA") || strstr(option->value_name, "FILE");
}

// By identity and not by name, since a folder of images may consist of links.
static bool folder_has_file(const char *folder, const char *file) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk) return false;
    bool is_found = false;
    for (const FTSENT *entry; !is_found && (entry = fts_read(walk));)
        is_found = entry->fts_info == FTS_F && paths_are_same_file(entry->fts_path, file);
    (void)fts_close(walk);
    return is_found;
}

static bool is_our_picture(const char *path) {
    ImageHeader header;
    return image_read_header(&header, path) == OK && header.origin == IMAGE_OUR_PICTURE;
}

static bool is_read_as(const char *output, const char *input) {
    // Folders and patterns are read without our pictures.
    if (is_our_picture(output)) return paths_are_same_file(input, output);
    SCOPED_POOL(scratch);
    Location location;
    const bool may_be_image = path_has_extension(output, ".png");
    (void)location_find(&scratch, &location, input); // a file that it cannot read is an input too
    for (size_t i = 0; i < location.path_count; i++) {
        const char *path = location.paths[i];
        if (paths_are_same_file(path, output)) return true;
        if (may_be_image && path_is_folder(path) && folder_has_file(path, output)) return true;
    }
    return false;
}

// A run records absolute paths, which lead nowhere once its project has been moved.
static bool may_have_been(const char *output, const char *input) {
    return *input == '/' && !path_exists(input) && strcmp(basename(input), basename(output)) == 0;
}

static Status spare_inputs(const char *output, const OptionSet *sets, const char *reader) {
    for (const OptionSet *set = sets; set->group; set++)
        for (const Option *option = set->group->options; option->name; option++) {
            if (!names_input(option)) continue;
            const char *input = *(const char **)option_field(set, option);
            if (input && is_read_as(output, input))
                return FAIL("%s reads it for --%s %s", reader, option->name, input);
            if (input && may_have_been(output, input))
                return FAIL("it may be what %s read for --%s %s", reader, option->name, input);
        }
    return OK;
}

static Status check_output(const char *output, const OptionSet *command_options,
                           Settings *settings) {
    char target[PATH_MAX];
    const bool exists = realpath(output, target) != NULL;
    if (run_keeps_file(output) || (exists && run_keeps_file(target)))
        return FAIL("the run in that folder uses that name");
    if (!exists || path_is_folder(output)) return OK; // images go only into an empty folder
    TRY(file_check_replaceable(output));
    TRY(spare_inputs(output, command_options, "this command"));
    TRY(spare_inputs(output, (const OptionSet[]){EXPERIMENT_SETS(settings), {0}}, "the run"));
    if (hdf5_is_foreign(output))
        return FAIL("it is HDF5 that wgan_dist has not marked as samples or scores, or that has "
                    "been added to");
    return OK;
}

Status refuse_to_overwrite(const char *output, const OptionSet *command_options,
                           Settings *settings) {
    if (comm_rank() != 0 || check_output(output, command_options, settings) == OK)
        return comm_agree(OK);
    return comm_agree(FAIL_USAGE("the output would replace %s, but %s; choose another name with -o",
                                 output, status_message()));
}
