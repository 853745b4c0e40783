/* phorus catalog add, update and remove. */
#include "cli/catalog/catalog.h"
#include "core/json_read.h"

#include <inttypes.h>
#include <math.h>

enum { SENSOR = CATALOG + 1, PRODUCT, TIME, FOOTPRINT, CRS, SIZE, VALID_BOX, QUALITY, FILL, NO_PIXELS, OWN };
enum { NO_READ = OWN, REPLACE }; /* of add */
enum { READ = OWN };             /* of update */

static bool option_pixels(const Arguments *arguments, int option, char separator, int count,
                          int64_t *const *fields)
{
    double numbers[4] = {0};
    if (!option_numbers(arguments, option, separator, count, numbers))
        return false;
    for (int i = 0; arguments->values[option] && i < count; i++) {
        if (numbers[i] != floor(numbers[i]) || numbers[i] < (option == SIZE) || numbers[i] > INT32_MAX)
            return wrong_value(arguments, option,
                               option == SIZE ? "whole numbers from 1" : "whole numbers from 0");
        *fields[i] = (int64_t)numbers[i];
    }
    return true;
}

/* Writes what the options say over the scene. */
static bool apply_options(const Arguments *arguments, ph_scene *scene)
{
    const char *const *values = arguments->values;
    scene->sensor = values[SENSOR] ? values[SENSOR] : scene->sensor;
    scene->product = values[PRODUCT] ? values[PRODUCT] : scene->product;
    scene->crs = values[CRS] ? values[CRS] : scene->crs;
    scene->has_time |= values[TIME] != NULL;
    scene->has_valid_box |= values[VALID_BOX] != NULL;
    scene->has_quality |= values[QUALITY] != NULL;
    ph_pixel_box *box = &scene->valid_box;
    return option_time(arguments, TIME, &scene->time, NULL) &&
           option_geo_box(arguments, FOOTPRINT, &scene->has_footprint, &scene->footprint) &&
           option_pixels(arguments, SIZE, 'x', 2, (int64_t *[]){&scene->width, &scene->height}) &&
           option_pixels(arguments, VALID_BOX, ',', 4,
                         (int64_t *[]){&box->x, &box->y, &box->width, &box->height}) &&
           option_quality(arguments, QUALITY, &scene->quality);
}

typedef struct {
    const Arguments *arguments;
    bool adds, reads, keeps_known;
    ph_scene_options reading;
    ph_catalog *catalog;
    int64_t stored, kept;
    Json *failures;
} Change;

/* Returns whether it succeeded. */
static bool change_scene(Change *change, const char *path)
{
    if (change->keeps_known) {
        ph_scenes *known =
            ph_catalog_find(change->catalog, &(ph_scene_query){sizeof(ph_scene_query), .path = path});
        bool is_new = known && !ph_scenes_count(known), searched = known != NULL;
        change->kept += (int64_t)ph_scenes_count(known);
        ph_scenes_free(known);
        if (!is_new)
            return searched;
    }
    ph_scenes *read = change->reads ? ph_scene_read(path, &change->reading) : NULL;
    if (change->reads && !read)
        return false;
    ph_scene scene = read ? *ph_scenes_at(read, 0) : (ph_scene){.path = path};
    scene.size = sizeof scene;
    apply_options(change->arguments, &scene);
    bool ok = !(change->adds ? ph_catalog_add(change->catalog, &scene, 1)
                             : ph_catalog_update(change->catalog, &scene));
    change->stored += ok;
    ph_scenes_free(read);
    return ok;
}

static void note_failure(Change *change, const char *path)
{
    const char *cause = ph_error();
    fprintf(stderr, "phorus: %s\n", cause);
    Json *failure = json_new_object();
    json_put(failure, "path", json_new_text(path));
    json_put(failure, "error", json_new_text(cause));
    json_push(change->failures, failure);
}

static int print_outcome(const Change *change)
{
    if (change->arguments->values[OPTION_JSON]) {
        Json *object = json_new_object();
        json_put(object, change->adds ? "added" : "updated", json_new_integer(change->stored));
        if (change->adds)
            json_put(object, "already_there", json_new_integer(change->kept));
        json_put(object, "failed", change->failures);
        return print_json(object);
    }
    json_release(change->failures);
    fprintf(stderr, "%s %" PRId64 " scene%s", change->adds ? "Added" : "Updated", change->stored,
            change->stored == 1 ? "" : "s");
    if (change->kept)
        fprintf(stderr, ", and left %" PRId64 " that the catalogue had (see --replace)", change->kept);
    fputs(".\n", stderr);
    return EXIT_SUCCESS;
}

/* Each scene is stored as soon as it is read, so a bad one, or an interruption, costs the others nothing. */
static int change_all(Change change)
{
    const Arguments *arguments = change.arguments;
    change.reading =
        (ph_scene_options){.size = sizeof change.reading,
                           .skip_pixels = arguments->values[NO_PIXELS] || arguments->values[VALID_BOX],
                           .use_nodata = arguments->values[FILL]};
    if (!operands_are_paths(arguments) || !apply_options(arguments, &(ph_scene){0}) ||
        !option_numbers(arguments, FILL, '\0', 1, &change.reading.nodata))
        return EXIT_USAGE;
    if (!(change.catalog = open_catalog(arguments, change.adds)))
        return EXIT_FAILURE;
    change.failures = json_new_array();
    bool ok = true;
    for (int64_t i = 0; i < arguments->operands.count; i++)
        if (!change_scene(&change, arguments->operands.items[i])) {
            note_failure(&change, arguments->operands.items[i]);
            ok = false;
        }
    ph_catalog_close(change.catalog);
    return print_outcome(&change) || !ok ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int add(const Arguments *arguments)
{
    return change_all((Change){.arguments = arguments,
                               .adds = true,
                               .reads = !arguments->values[NO_READ],
                               .keeps_known = !arguments->values[REPLACE]});
}

static int update(const Arguments *arguments)
{
    bool reads = arguments->values[READ] || arguments->values[FILL], changes = reads;
    for (int option = SENSOR; option <= QUALITY; option++)
        changes = changes || arguments->values[option];
    if (changes)
        return change_all((Change){.arguments = arguments, .reads = reads});
    usage_error(arguments->command, "nothing is to change: give a field, such as --quality, or --read");
    return EXIT_USAGE;
}

static int remove_all(const Arguments *arguments)
{
    if (!operands_are_paths(arguments))
        return EXIT_USAGE;
    const Words *paths = &arguments->operands;
    ph_catalog *catalog = open_catalog(arguments, false);
    bool ok = catalog && ph_catalog_remove(catalog, paths->items, (size_t)paths->count) == 0;
    ph_catalog_close(catalog);
    if (!ok || !arguments->values[OPTION_JSON])
        return ok ? EXIT_SUCCESS : EXIT_FAILURE;
    Json *object = json_new_object();
    json_put(object, "removed", json_new_integer(paths->count));
    return print_json(object);
}

/* clang-format off */
#define FIELD_OPTIONS \
    [CATALOG] = CATALOG_OPTION, \
    [SENSOR] = {"sensor", "NAME", "such as Landsat-8"}, \
    [PRODUCT] = {"product", "NAME", "such as L1TP"}, \
    [TIME] = {"time", "DATE", "such as 2024-03-09T14:30:05Z"}, \
    [FOOTPRINT] = {"footprint", "WEST,SOUTH,EAST,NORTH", "in degrees"}, \
    [CRS] = {"crs", "EPSG:CODE|WKT", "the reference system"}, \
    [SIZE] = {"size", "WIDTHxHEIGHT", "in pixels"}, \
    [VALID_BOX] = {"valid-box", "X,Y,WIDTH,HEIGHT", "the box that holds all valid pixels"}, \
    [QUALITY] = {"quality", "Q", "from 0 to 1, the best"}, \
    [FILL] = {"nodata", "V", "pixels of this value are not valid either"}, \
    [NO_PIXELS] = {"no-pixels", NULL, "read only headers, and do not measure the valid box"}
/* clang-format on */

const Command catalog_add_command = {
    .name = "catalog add",
    .summary = "Adds scenes, with what their files say of them. Options give or override the rest.",
    .example = "phorus catalog add archive/*.SAFE archive/*_MTL.txt archive/MOD021KM.*.hdf",
    .notes = "PATH is a raster, a MODIS granule, or a Landsat or Sentinel-2 product: its folder, archive or\n"
             "metadata file. The catalogue is made if it does not exist.",
    .operands = {"PATH"},
    .more_operands = "[PATH]...",
    .takes = TAKES_NO_PREVIEW,
    .options = {FIELD_OPTIONS, [NO_READ] = {"no-read", NULL, "do not open the files, which need not be here"},
                [REPLACE] = {"replace", NULL, "replace scenes that the catalogue already has"}},
    .run = add,
};

const Command catalog_update_command = {
    .name = "catalog update",
    .summary = "Changes some fields of scenes, and keeps the rest.",
    .example = "phorus catalog update scene.tif --quality 0.85",
    .operands = {"PATH"},
    .more_operands = "[PATH]...",
    .takes = TAKES_NO_PREVIEW,
    .options = {FIELD_OPTIONS, [READ] = {"read", NULL, "read the files again"}},
    .run = update,
};

const Command catalog_remove_command = {
    .name = "catalog remove",
    .summary = "Forgets scenes, and leaves their files.",
    .example = "phorus catalog find --to 2015 --null | xargs -0 -r phorus catalog remove",
    .operands = {"PATH"},
    .more_operands = "[PATH]...",
    .takes = TAKES_NO_PREVIEW,
    .options = {[CATALOG] = CATALOG_OPTION},
    .run = remove_all,
};
