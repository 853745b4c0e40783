#include "io/reader.h"

#include "io/dataset.h"
#include "io/layout.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20 };

struct Reader {
    char *name;
    RasterKey key;
    bool stays_open; /* else it opens the file for each read, since descriptors are scarce */
    RawFile raw;
    GDALDatasetH dataset;
    int64_t cache_claim;
    int64_t *cached; /* for the mask and each band: 1 + the stripe of it that GDAL may hold, or 0 */
};

static atomic_long readers_staying_open;
static pthread_mutex_t hdf5_lock = PTHREAD_MUTEX_INITIALIZER;

/* netCDF makes calls to HDF5 that it expects to fail, and stops HDF5 from printing them only on one thread.
 */
static void silence_hdf5(void)
{
    static _Thread_local bool silent;
    int (*set_printer)(int64_t stack, void *printer, void *context) = NULL;
    if (!silent)
        *(void **)&set_printer = dlsym(RTLD_DEFAULT, "H5Eset_auto2");
    silent = true;
    if (!set_printer)
        return;
    pthread_mutex_lock(&hdf5_lock);
    set_printer(0, NULL, NULL);
    pthread_mutex_unlock(&hdf5_lock);
}

static void enter(const Reader *reader)
{
    if (reader->key.uses_hdf5 || !reader->key.one_file) /* a VRT's sources may */
        silence_hdf5();
    if (reader->key.uses_hdf5)
        pthread_mutex_lock(&hdf5_lock);
    gdal_enter();
}

static void leave(const Reader *reader)
{
    gdal_leave();
    if (reader->key.uses_hdf5)
        pthread_mutex_unlock(&hdf5_lock);
}

static bool refuse_changed(const Reader *reader, Fault *fault)
{
    return FAIL(fault, "%s has changed since it was loaded", reader->name);
}

static bool open_descriptor(Reader *reader, Fault *fault)
{
    struct stat status;
    if (reader->raw.descriptor < 0)
        reader->raw.descriptor = open(reader->name, O_RDONLY | O_CLOEXEC);
    if (reader->raw.descriptor < 0 || fstat(reader->raw.descriptor, &status) != 0)
        return FAIL(fault, "cannot read %s: %s", reader->name, strerror(errno));
    return file_stamp(&status) == reader->key.own_stamp || refuse_changed(reader, fault);
}

/* Emptying the cache of a VRT's bands does not reach its sources, so only a limit bounds those. */
static void claim_cache(Reader *reader)
{
    GDALDatasetH dataset = reader->dataset;
    int64_t row = (int64_t)GDALGetRasterXSize(dataset) * GDALGetRasterCount(dataset) *
                  GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    reader->cache_claim = 2 * row * reader->key.block_rows + PIECE_BYTES;
    gdal_claim_cache(reader->cache_claim);
}

static bool open_dataset(Reader *reader, Fault *fault)
{
    if (reader->dataset)
        return true;
    const RasterKey *key = &reader->key;
    enter(reader);
    GDALDatasetH dataset = dataset_open(reader->name, fault);
    /* Asking GDAL for the files would list the whole folder. */
    bool same = dataset && (key->one_file ? path_stamp(reader->name) == key->own_stamp
                                          : dataset_stamp(dataset, reader->name, NULL) == key->stamp);
    if (same) {
        reader->dataset = dataset;
        reader->cached = NEW(int64_t, GDALGetRasterCount(dataset) + 1);
        claim_cache(reader);
    } else if (dataset) {
        GDALClose(dataset);
        refuse_changed(reader, fault);
    }
    leave(reader);
    return same;
}

static void close_dataset(Reader *reader)
{
    if (!reader->dataset)
        return;
    enter(reader);
    GDALClose(reader->dataset);
    gdal_claim_cache(-reader->cache_claim);
    leave(reader);
    free(reader->cached);
    reader->dataset = NULL;
}

static void close_files(Reader *reader)
{
    if (reader->raw.descriptor >= 0)
        close(reader->raw.descriptor);
    reader->raw.descriptor = -1;
    close_dataset(reader);
}

static bool find_table(Reader *reader, Fault *fault)
{
    if (!open_dataset(reader, fault))
        return false;
    RawLayout again;
    enter(reader);
    reader->raw.table = layout_find(reader->dataset, reader->name, &again);
    leave(reader);
    close_dataset(reader);
    return reader->raw.table || refuse_changed(reader, fault);
}

static bool may_stay_open(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if ((rlim_t)atomic_fetch_add(&readers_staying_open, 1) < limit.rlim_cur / 2)
        return true;
    atomic_fetch_sub(&readers_staying_open, 1);
    return false;
}

Reader *reader_open(const char *name, const RasterKey *key, Fault *fault)
{
    Reader *reader = NEW(Reader, 1);
    *reader = (Reader){.name = string_copy(name), .key = *key, .stays_open = may_stay_open()};
    reader->raw = (RawFile){.layout = &reader->key.raw, .descriptor = -1, .left = key->left, .top = key->top};
    bool ok = key->raw.sample_size
                  ? open_descriptor(reader, fault) && (!key->raw.irregular || find_table(reader, fault))
                  : open_dataset(reader, fault);
    if (!reader->stays_open)
        close_files(reader);
    if (ok)
        return reader;
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader)
{
    if (!reader)
        return;
    close_files(reader);
    atomic_fetch_sub(&readers_staying_open, reader->stays_open);
    free((void *)reader->raw.table);
    free(reader->name);
    free(reader);
}

static bool read_raw(Reader *reader, int64_t first_band, const View *view, Range rows, Fault *fault)
{
    if (!open_descriptor(reader, fault))
        return false;
    int error = raw_read(&reader->raw, first_band, view, rows);
    return !error || FAIL(fault, "cannot read the pixels of %s: %s", reader->name,
                          error == RAW_CUT_SHORT ? "the file is cut short" : strerror(error));
}

static GDALRasterBandH band_of(const Reader *reader, int64_t band)
{
    return band == MASK_BAND ? GDALGetMaskBand(GDALGetRasterBand(reader->dataset, 1))
                             : GDALGetRasterBand(reader->dataset, (int)band + 1);
}

/* Empties GDAL's cache of those bands, unless it holds that stripe of them. -1 is no stripe. */
static void keep_only(Reader *reader, Range bands, int64_t stripe)
{
    for (int64_t b = bands.begin; b < bands.end; b++) {
        if (reader->cached[b + 1] && reader->cached[b + 1] != stripe + 1)
            GDALFlushRasterCache(band_of(reader, b));
        reader->cached[b + 1] = stripe + 1;
    }
}

/* `columns` and `rows` are the file's. */
static bool decode(const Reader *reader, int *numbers, const View *view, Range columns, Range rows)
{
    int64_t size = type_size(view->shape.type);
    char *first = view_row(view, 0, rows.begin - reader->key.top) + (columns.begin - reader->key.left) * size;
    int x = (int)columns.begin;
    int y = (int)rows.begin;
    int width = (int)range_length(columns);
    int height = (int)range_length(rows);
    if (numbers[0] == MASK_BAND + 1)
        return GDALRasterIOEx(band_of(reader, MASK_BAND), GF_Read, x, y, width, height, first, width, height,
                              GDT_Byte, 1, view->pitch, NULL) == CE_None;
    return GDALDatasetRasterIOEx(reader->dataset, GF_Read, x, y, width, height, first, width, height,
                                 gdal_type(view->shape.type), (int)view->shape.bands, numbers, size,
                                 view->pitch, view->band_pitch, NULL) == CE_None;
}

/* Goes by stripes of whole blocks, and along a stripe by pieces of about a megabyte. GDAL's cache keeps a
 * piece only if a later call is likely to want the rest of it. */
static bool decode_stripes(Reader *reader, int *numbers, const View *view, Range rows)
{
    const RasterKey *key = &reader->key;
    Range bands = {numbers[0] - 1, numbers[0] - 1 + view->shape.bands};
    if (key->interleaved && bands.begin != MASK_BAND)
        bands = (Range){0, GDALGetRasterCount(reader->dataset)};
    int block_width = 0;
    int block_height = 0;
    GDALGetBlockSize(band_of(reader, bands.begin), &block_width, &block_height);
    int64_t pixels = divide_up(PIECE_BYTES, (bands.end - bands.begin) * type_size(view->shape.type));
    int64_t file_width = GDALGetRasterXSize(reader->dataset);
    int64_t height =
        round_up(divide_up(pixels, file_width), key->block_rows ? key->block_rows : block_height);
    int64_t width = gdal_driver_among(reader->dataset, "GTiff")
                        ? round_up(divide_up(pixels, height), block_width)
                        : file_width;
    for (int64_t y = key->top + rows.begin, stripe = y / height; y < key->top + rows.end;
         y = ++stripe * height) {
        Range part = {y, min64((stripe + 1) * height, key->top + rows.end)};
        bool spent = range_length(part) == height && range_length(bands) == view->shape.bands;
        for (int64_t x = key->left, right = x + view->shape.width; x < right; x = (x / width + 1) * width) {
            keep_only(reader, bands, stripe);
            if (!decode(reader, numbers, view, (Range){x, min64((x / width + 1) * width, right)}, part))
                return false;
            if (spent)
                keep_only(reader, bands, -1);
        }
    }
    return true;
}

static bool read_through_gdal(Reader *reader, int64_t first_band, const View *view, Range rows, Fault *fault)
{
    if (!open_dataset(reader, fault))
        return false;
    int *numbers = NEW(int, view->shape.bands);
    for (int b = 0; b < view->shape.bands; b++)
        numbers[b] = (int)first_band + b + 1;
    enter(reader);
    bool ok = decode_stripes(reader, numbers, view, rows) ||
              FAIL(fault, "cannot read the pixels of %s: %s", reader->name, gdal_reason());
    leave(reader);
    free(numbers);
    return ok;
}

bool reader_read(Reader *reader, int64_t first_band, const View *view, Range rows, Fault *fault)
{
    bool ok = reader->key.raw.sample_size && first_band != MASK_BAND
                  ? read_raw(reader, first_band, view, rows, fault)
                  : read_through_gdal(reader, first_band, view, rows, fault);
    if (!reader->stays_open)
        close_files(reader);
    return ok;
}
