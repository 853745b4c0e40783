#include "cli/preview.h"
#include "cli/result.h"
#include "cli/tiles.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RED_BAND, NIR_BAND, TAGS };
enum { BATCH = 200 }; /* tiles in a plan, whose files are all open at once */

static const char *const inputs[] = {"red", "nir", NULL};

/* Then Sentinel-2, Landsat 8 and 9, earlier Landsats, and MODIS. */
static const Tags usual_tags[] = {{{NULL, NULL}},       {{"red", "nir"}},     {{"B04", "B08"}},
                                  {{"B04", "B8A"}},     {{"B4", "B8"}},       {{"B4", "B5"}},
                                  {{"B04", "B05"}},     {{"band4", "band5"}}, {{"B3", "B4"}},
                                  {{"band3", "band4"}}, {{"b01", "b02"}}};

typedef struct {
    Files files;
    int64_t bands[2];
} Request;

/* No handle to an input is left, so that none is kept in memory. */
static ph_image index_of(const Request *request, const char *red_path, const char *nir_path)
{
    ph_scope scope = ph_scope_begin();
    ph_image red = load_band(&request->files, inputs[0], red_path, request->bands[0]);
    ph_image nir = ph_failed(red) ? red : load_band(&request->files, inputs[1], nir_path, request->bands[1]);
    ph_image index = ph_ndvi(red, nir);
    if (ph_failed(index) && !ph_failed(nir))
        index = ph_fail("ndvi", "%s and %s do not fit: %s", red_path, nir_path,
                        strchr(ph_image_error(index), ' ') + 1);
    return ph_scope_return(scope, index);
}

static char *output_for(const Files *files, const TilePair *pair)
{
    const char *format = files->saving.format;
    bool tiff = !format || strcasecmp(format, "GTiff") == 0 || strcasecmp(format, "COG") == 0;
    const char *extension = tiff ? "tif" : strcasecmp(format, "ENVI") == 0 ? "img" : format;
    const char *slash = files->output[strlen(files->output) - 1] == '/' ? "" : "/";
    char *path = string_format("%s%s%s.%s", files->output, slash, pair->stem, extension);
    for (char *letter = strrchr(path, '.'); *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return path;
}

static bool save_batch(const Request *request, const TilePair *pairs, char *const *outputs, int64_t count)
{
    ph_scope scope = ph_scope_begin();
    ph_image images[BATCH];
    bool ok = true;
    for (int64_t i = 0; ok && i < count; i++) {
        char *const *paths = pairs[i].paths;
        images[i] = same_file(outputs[i], paths[0]) || same_file(outputs[i], paths[1])
                        ? ph_fail("ndvi", "the result would replace the input %s", outputs[i])
                        : index_of(request, paths[0], paths[1]);
        ok = !ph_failed(images[i]);
    }
    ok = ok && !ph_save_all(images, (const char *const *)outputs, (size_t)count, &request->files.saving);
    ph_scope_end(scope);
    return ok;
}

static int print_tiles(const Files *files, const TilePairs *pairs, char *const *outputs)
{
    Json *list = json_new_array();
    for (int64_t i = 0; i < pairs->count; i++) {
        Json *tile = json_new_object();
        for (int side = 0; side < 2; side++)
            json_put(tile, inputs[side], json_new_text(pairs->items[i].paths[side]));
        json_put(tile, "output", json_new_text(outputs[i]));
        json_push(list, tile);
    }
    Json *result = json_new_object();
    json_put(result, "tiles", list);
    json_put(result, "output", json_new_text(files->output));
    return print_json(result);
}

static int save_tiles(const Request *request, const TilePairs *pairs)
{
    const Files *files = &request->files;
    bool made = mkdir(files->output, 0777) == 0;
    if (!made && (errno != EEXIST || !is_folder(files->output))) {
        ph_fail("ndvi", "cannot make the folder %s: %s", files->output, strerror(errno));
        return EXIT_FAILURE;
    }
    char **outputs = NEW(char *, pairs->count);
    for (int64_t i = 0; i < pairs->count; i++)
        outputs[i] = output_for(files, &pairs->items[i]);
    bool ok = preview_check(files->preview);
    for (int64_t first = 0; ok && first < pairs->count; first += BATCH)
        ok = save_batch(request, pairs->items + first, outputs + first, min64(BATCH, pairs->count - first));
    ok = ok && (!files->preview || preview_save(ph_load(outputs[0]), files->preview));
    if (!ok && made)
        rmdir(files->output);
    int status = !ok                                     ? EXIT_FAILURE
                 : files->arguments->values[OPTION_JSON] ? print_tiles(files, pairs, outputs)
                                                         : EXIT_SUCCESS;
    for (int64_t i = 0; i < pairs->count; i++)
        free(outputs[i]);
    free(outputs);
    return status;
}

static int for_folders(const Request *request, const Tags *given)
{
    const char *const *folders = request->files.arguments->operands.items;
    Pairing pairing = {.folders = {folders[0], folders[1]},
                       .choices = given ? given : usual_tags,
                       .choice_count = given ? 1 : COUNT_OF(usual_tags),
                       .tagged_only = given != NULL,
                       .label = "ndvi"};
    TilePairs pairs = {0};
    Fault fault;
    int status = EXIT_FAILURE;
    if (tiles_pair(&pairing, &pairs, &fault))
        status = save_tiles(request, &pairs);
    else
        ph_fail("ndvi", "%s", fault.message);
    tiles_free(&pairs);
    return status;
}

/* Whether RED and NIR would be the same pixels if they came from one file. */
static bool same_band(const Request *request)
{
    const char *red = subdataset_of(&request->files, inputs[0]);
    const char *nir = subdataset_of(&request->files, inputs[1]);
    return request->bands[0] == request->bands[1] && (red && nir ? strcmp(red, nir) == 0 : red == nir);
}

static bool check_operands(const Arguments *arguments, const Request *request, const Tags *tags)
{
    const Command *command = arguments->command;
    const char *const *paths = arguments->operands.items;
    bool folders = is_folder(paths[0]);
    if (!request->files.output || !*request->files.output)
        return usage_error(command, "-o OUT is missing");
    if (tags && !(*tags->words[0] && tags->words[1] && *tags->words[1]))
        return wrong_value(arguments, TAGS, "two words, such as B04,B08");
    /* A folder that is not there is better reported as that. */
    if (folders != is_folder(paths[1]) && access(paths[folders], F_OK) == 0)
        return usage_error(command, "RED and NIR must be two files or two folders");
    if (!same_band(request) || !same_file(paths[0], paths[1]))
        return true;
    if (!folders)
        return usage_error(command, "RED and NIR are one band of one file; tell them apart with --red-band "
                                    "and --nir-band, or --subdataset");
    return (tags && strcasecmp(tags->words[0], tags->words[1]) != 0) ||
           usage_error(command, "RED and NIR are one folder; tell its bands apart with --tags or --nir-band");
}

static int run(const Arguments *arguments)
{
    const char *const *paths = arguments->operands.items;
    char *tag_text = string_copy(arguments->values[TAGS]);
    char *second_tag = tag_text;
    Tags tags = {{strsep(&second_tag, ",")}};
    tags.words[1] = second_tag;
    const Tags *given = tag_text ? &tags : NULL;
    Request request = {.bands = {1, 1}};
    int status = EXIT_USAGE;
    if (files_read(arguments, inputs, &request.files) &&
        option_count(arguments, RED_BAND, &request.bands[0]) &&
        option_count(arguments, NIR_BAND, &request.bands[1]) && check_operands(arguments, &request, given)) {
        /* The inputs' value, such as 0, might be an index too, and to find out would take a pass. */
        ph_save_options *saving = &request.files.saving;
        saving->nodata = saving->use_nodata ? saving->nodata : NAN;
        saving->use_nodata = true;
        status = is_folder(paths[0]) || is_folder(paths[1])
                     ? for_folders(&request, given)
                     : deliver(&request.files, index_of(&request, paths[0], paths[1]));
    }
    files_free(&request.files);
    free(tag_text);
    return status;
}

const Command ndvi_command = {
    .name = "ndvi",
    .summary = "Writes (NIR - RED) / (NIR + RED) as f32, for two files or two folders of tiles.",
    .notes =
        "With folders, OUT is a folder. Tiles are paired by name, or by names that differ in a band's tag.",
    .example = "phorus ndvi B04.jp2 B08.jp2 -o ndvi.tif --preview ndvi.png",
    .operands = {"RED", "NIR"},
    .takes = TAKES_OUTPUT | TAKES_SAVING | TAKES_LOADING,
    .options =
        {
            [RED_BAND] = {"red-band", "B", "band of RED, from 1; the first by default"},
            [NIR_BAND] = {"nir-band", "B", "band of NIR, from 1; the first by default"},
            [TAGS] = {"tags", "RED,NIR",
                      "use only the tiles with these words in their names, such as B04,B08"},
        },
    .run = run,
};
