#include "io/reader.h"

#include "io/dataset.h"
#include "io/decoder.h"
#include "io/layout.h"
#include "io/npy.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct Reader {
    char *name;
    RasterKey key;
    bool stays_open; /* else it opens the file for each read, since descriptors are scarce */
    RawFile raw;
    Decoder decoder;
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

static bool open_dataset(Reader *reader, Fault *fault)
{
    if (reader->decoder.dataset)
        return true;
    const RasterKey *key = &reader->key;
    enter(reader);
    GDALDatasetH dataset = dataset_open(reader->name, fault);
    /* Asking GDAL for the files would list the whole folder. */
    bool same = dataset && (key->one_file ? path_stamp(reader->name) == key->own_stamp
                                          : dataset_stamp(dataset, reader->name, NULL) == key->stamp);
    if (same) {
        decoder_begin(&reader->decoder, dataset, key, reader->raw.picks);
    } else if (dataset) {
        GDALClose(dataset);
        refuse_changed(reader, fault);
    }
    leave(reader);
    return same;
}

static void close_dataset(Reader *reader)
{
    if (!reader->decoder.dataset)
        return;
    enter(reader);
    decoder_close(&reader->decoder);
    leave(reader);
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
    reader->raw.table = layout_find(reader->decoder.dataset, reader->name, &again);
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

void reader_warm_up(void)
{
    gdal_enter();
    gdal_leave();
}

Reader *reader_open(const char *name, const RasterKey *key, const int32_t *picks, Fault *fault)
{
    Reader *reader = NEW(Reader, 1);
    *reader = (Reader){.name = string_copy(name), .key = *key, .stays_open = may_stay_open()};
    reader->raw = (RawFile){.layout = &reader->key.raw, .descriptor = -1, .left = key->left, .top = key->top};
    if (key->picked)
        reader->raw.picks = memory_copy(picks, (size_t)key->picked * sizeof *picks);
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
    free((void *)reader->raw.picks);
    free(reader->name);
    free(reader);
}

static bool read_raw(Reader *reader, int64_t first_band, const View *view, Range rows, Fault *fault)
{
    if (!open_descriptor(reader, fault))
        return false;
    const NpyHeader *npy = &reader->key.npy;
    int error = npy->item_size ? npy_read(npy, &reader->raw, first_band, view, rows)
                               : raw_read(&reader->raw, first_band, view, rows);
    return !error || FAIL(fault, "cannot read the pixels of %s: %s", reader->name,
                          error == RAW_CUT_SHORT ? "the file is cut short" : strerror(error));
}

static bool read_through_gdal(Reader *reader, int64_t first_band, const View *view, Range rows, Fault *fault)
{
    if (!open_dataset(reader, fault))
        return false;
    enter(reader);
    bool ok = decoder_read(&reader->decoder, first_band, view, rows) ||
              FAIL(fault, "cannot read the pixels of %s: %s", reader->name, gdal_reason());
    leave(reader);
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
