#include "io/creation_options.h"

#include "core/settings.h"

#include <string.h>

/* GDAL holds several copies of a block, and two more for each thread that compresses. */
enum {
    FEW_BANDS = 4,
    DEEP_PIXEL = 64,
    SMALLEST_SIDE = 64,
    LARGEST_TILE = 4 << 20,
    ROOM_FOR_THREADS = 48 << 20
};

static char **with_default(char **options, const char *name, const char *value)
{
    return CSLFetchNameValue(options, name) ? options : CSLSetNameValue(options, name, value);
}

static int64_t number_in(char **options, const char *name, int64_t otherwise)
{
    int64_t number = CPLAtoGIntBig(CSLFetchNameValueDef(options, name, "0"));
    return number > 0 ? min64(number, 1 << 16) : otherwise;
}

/* Of the bands that lie together in a block. */
static int64_t pixel_bytes(Shape shape, char **options)
{
    bool apart = EQUAL(CSLFetchNameValueDef(options, "INTERLEAVE", ""), "BAND");
    return (apart ? 1 : shape.bands) * type_size(shape.type);
}

static int64_t block_bytes(const char *driver, Shape shape, char **options)
{
    int64_t width = number_in(options, "BLOCKSIZE", 512);
    int64_t height = width;
    if (EQUAL(driver, "GTiff")) {
        bool tiled = CSLFetchBoolean(options, "TILED", FALSE);
        width = tiled ? number_in(options, "BLOCKXSIZE", 256) : shape.width;
        height = number_in(options, "BLOCKYSIZE", tiled ? 256 : 1);
    } else {
        width = number_in(options, "BLOCKXSIZE", width);
        height = number_in(options, "BLOCKYSIZE", height);
    }
    return width * height * pixel_bytes(shape, options);
}

bool options_have_small_overviews(char **options)
{
    return number_in(options, "BLOCKSIZE", 0) == SMALLEST_SIDE;
}

int64_t options_cache_needed(const char *driver, Shape shape, char **options)
{
    /* Each tile of an overview is made from 4 x 4 of the last one, which are read a band at a time. */
    int64_t side = options_have_small_overviews(options) ? SMALLEST_SIDE : 128;
    int64_t for_overviews = EQUAL(driver, "COG") ? 16 * side * side * pixel_bytes(shape, options) : 0;
    return max64(2 * block_bytes(driver, shape, options), for_overviews);
}

/* Halves the usual side of a tile while that would be too large. */
static char **with_tile_side(char **options, const char *name, int side, Shape shape)
{
    while (side > SMALLEST_SIDE && pixel_bytes(shape, options) * side * side > LARGEST_TILE)
        side /= 2;
    return with_default(options, name, CPLSPrintf("%d", side));
}

static char **with_compression_defaults(char **options, int most_threads, int64_t block)
{
    Settings settings = {0};
    Fault ignored;
    settings_read(&settings, &ignored);
    settings_share_host(&settings, 1, 1);
    int64_t threads = min64(min64(settings.threads, most_threads), max64(ROOM_FOR_THREADS / (2 * block), 1));
    /* GDAL cannot know how large the file will be, and by default hopes for the best. */
    options = with_default(options, "BIGTIFF", "IF_SAFER");
    return with_default(options, "NUM_THREADS", CPLSPrintf("%d", (int)threads));
}

static char **with_tiff_defaults(char **options, Shape shape)
{
    bool tiled = CSLFetchBoolean(options, "TILED", FALSE);
    bool compressed = !EQUAL(CSLFetchNameValueDef(options, "COMPRESS", "NONE"), "NONE");
    if ((tiled || compressed) && shape.bands > FEW_BANDS)
        options = with_default(options, "INTERLEAVE", "BAND");
    if (tiled)
        options = with_tile_side(with_tile_side(options, "BLOCKXSIZE", 256, shape), "BLOCKYSIZE", 256, shape);
    return compressed ? with_compression_defaults(options, 16, block_bytes("GTiff", shape, options))
                      : options;
}

char **options_with_defaults(const char *driver, const char *path, Shape shape, char **options)
{
    const char *extension = CPLGetExtension(path);
    if (shape.type == PH_I8 && gdal_type(PH_I8) == GDT_Byte)
        options = with_default(options, "PIXELTYPE", "SIGNEDBYTE");
    if (EQUAL(driver, "ENVI"))
        options = with_default(options, "INTERLEAVE",
                               EQUAL(extension, "bil")   ? "BIL"
                               : EQUAL(extension, "bip") ? "BIP"
                                                         : "BSQ");
    if (EQUAL(driver, "GTiff"))
        options = with_tiff_defaults(options, shape);
    if (EQUAL(driver, "COG")) { /* each thread takes tens of megabytes to make overviews */
        bool deep = pixel_bytes(shape, options) > DEEP_PIXEL;
        options = with_tile_side(options, "BLOCKSIZE", deep ? SMALLEST_SIDE : 512, shape);
        options = with_compression_defaults(options, 2, block_bytes(driver, shape, options));
    }
    if (EQUAL(driver, "JP2OpenJPEG") && !CSLFetchNameValue(options, "QUALITY"))
        options = with_default(with_default(options, "REVERSIBLE", "YES"), "QUALITY", "100");
    if (EQUAL(driver, "WEBP") && !CSLFetchNameValue(options, "QUALITY"))
        options = with_default(options, "LOSSLESS", "YES");
    return options;
}
