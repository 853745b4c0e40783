#include "io/raster.h"

#include "core/bytes.h"
#include "io/gdal_common.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static GDALDatasetH open_raster(const char *name, Fault *fault)
{
    GDALDatasetH dataset = GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL);
    if (dataset)
        return dataset;
    bool plain_path = !strchr(name, ':') && strncmp(name, "/vsi", 4) != 0;
    struct stat status;
    const char *reason = gdal_reason();
    if (plain_path && access(name, R_OK) != 0)
        reason = strerror(errno);
    else if (stat(name, &status) == 0 && S_ISDIR(status.st_mode))
        reason = "it is a folder";
    else if (stat(name, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
        reason = "the file is empty";
    fault_set(fault, "cannot read %s: %s", name, reason);
    return NULL;
}

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text);
    return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

/* `raster` may be NULL. Viewers add statistics and overviews beside a file, which is no change to it. */
static uint64_t stamp_of(GDALDatasetH dataset, Raster *raster)
{
    char **files = GDALGetFileList(dataset);
    uint64_t stamp = hash_word((uint64_t)GDALGetRasterXSize(dataset), (uint64_t)GDALGetRasterCount(dataset));
    for (char **file = files; file && *file; file++) {
        struct stat status;
        if (ends_with(*file, ".aux.xml") || ends_with(*file, ".ovr") || stat(*file, &status) != 0)
            continue;
        const int64_t marks[] = {(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                 status.st_mtim.tv_nsec};
        stamp = hash_bytes(stamp, marks, sizeof marks);
        if (raster)
            ARRAY_PUSH(raster->files, (FileId){status.st_dev, status.st_ino});
    }
    CSLDestroy(files);
    return stamp;
}

/* A complex sample is read as its real part. */
static ph_type band_type(GDALRasterBandH band)
{
    GDALDataType stored = GDALGetNonComplexDataType(GDALGetRasterDataType(band));
    const char *tag = stored == GDT_Byte ? GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE") : NULL;
    if (tag && EQUAL(tag, "SIGNEDBYTE"))
        return PH_I8;
    for (ph_type type = PH_U8; type <= PH_F64; type++)
        if (gdal_type(type) == stored)
            return type;
    return PH_F32; /* half precision */
}

static bool refuse_container(GDALDatasetH dataset, const char *path, Fault *fault)
{
    Bytes names = {0};
    for (char **item = GDALGetMetadata(dataset, "SUBDATASETS"); item && *item; item++) {
        const char *name = strstr(*item, "_NAME=");
        if (name)
            bytes_print(&names, "%s%s", names.size ? ", " : "", name + strlen("_NAME="));
    }
    if (names.size)
        fault_set(fault, "%s has no bands of its own; load one of its sub-data sets: %s", path, names.data);
    else
        fault_set(fault, "%s has no bands", path);
    bytes_free(&names);
    return false;
}

/* GDAL reads what is missing from a raw file as zeros, in silence. */
static bool check_raw_length(GDALDatasetH dataset, const char *path, Shape shape, Fault *fault)
{
    VSIStatBufL status;
    const char *compressed = GDALGetMetadataItem(dataset, "file_compression", "ENVI");
    if (!EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "ENVI") ||
        (compressed && CPLAtof(compressed) != 0) || VSIStatL(path, &status) != 0)
        return true;
    const char *offset = GDALGetMetadataItem(dataset, "header_offset", "ENVI");
    int64_t sample = GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    int64_t expected =
        (offset ? CPLAtoGIntBig(offset) : 0) + shape.width * shape.height * shape.bands * sample;
    if (status.st_size < expected)
        return FAIL(fault, "%s is cut short: its header describes %" PRId64 " bytes, but it has %" PRId64,
                    path, expected, (int64_t)status.st_size);
    return true;
}

static void read_nodata(GDALRasterBandH band, BandInfo *info)
{
    int has = 0;
    ph_type type = band_type(band);
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
    if (type == PH_I64)
        info->nodata = GDALGetRasterNoDataValueAsInt64(band, &has);
    else if (type == PH_U64)
        info->nodata = GDALGetRasterNoDataValueAsUInt64(band, &has);
    else
#endif
        info->nodata = GDALGetRasterNoDataValue(band, &has);
    /* Headers print an f32 to a few digits, which may even put the lowest one out of range. */
    if (type == PH_F32 && isfinite(info->nodata))
        info->nodata = (float)GDALAdjustValueToDataType(GDT_Float32, (double)info->nodata, NULL, NULL);
    info->has_nodata = has && type_holds(type, info->nodata);
}

/* GDAL describes an ENVI band as "name (wavelength units)", or by its wavelength alone. */
static char *band_name(GDALRasterBandH band, const char *wavelength)
{
    char *name = string_copy(GDALGetDescription(band));
    char *bracket = strrchr(name, '(');
    if (wavelength && bracket && bracket > name && STARTS_WITH(bracket + 1, wavelength))
        bracket[-1] = '\0';
    if (*name)
        return name;
    free(name);
    return NULL;
}

static void read_palette(GDALRasterBandH band, BandTable *table)
{
    GDALColorTableH palette = GDALGetRasterColorTable(band);
    if (!palette)
        return;
    table->palette_size = GDALGetColorEntryCount(palette);
    table->palette = memory_zeroed(table->palette_size, sizeof *table->palette);
    for (int i = 0; i < table->palette_size; i++)
        memcpy(table->palette[i], GDALGetColorEntry(palette, i), sizeof *table->palette);
}

static Georeference *read_place(GDALDatasetH dataset)
{
    double transform[6];
    bool placed = GDALGetGeoTransform(dataset, transform) == CE_None;
    int points = placed ? 0 : GDALGetGCPCount(dataset);
    const char *crs = points ? GDALGetGCPProjection(dataset) : GDALGetProjectionRef(dataset);
    Georeference *place = georeference_new(placed ? transform : NULL, crs && *crs ? crs : NULL);
    for (int i = 0; i < points; i++) {
        const GDAL_GCP *point = &GDALGetGCPs(dataset)[i];
        georeference_add_point(&place, (ControlPoint){point->dfGCPPixel, point->dfGCPLine, point->dfGCPX,
                                                      point->dfGCPY, point->dfGCPZ});
    }
    return place;
}

static Metadata read_metadata(GDALDatasetH dataset, Shape shape)
{
    BandTable *table = band_table_new(shape.bands);
    table->stored_type = shape.type;
    for (int b = 0; b < shape.bands; b++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, b + 1);
        BandInfo *info = &table->band[b];
        read_nodata(band, info);
        info->scale = GDALGetRasterScale(band, NULL);
        info->offset = GDALGetRasterOffset(band, NULL);
        info->colour = (int)GDALGetRasterColorInterpretation(band);
        const char *wavelength = GDALGetMetadataItem(band, "wavelength", NULL);
        info->wavelength = wavelength ? CPLAtof(wavelength) : NAN;
        info->name = band_name(band, wavelength);
    }
    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    table->wavelength_units = string_copy(GDALGetMetadataItem(first, "wavelength_units", NULL));
    if (shape.bands == 1)
        read_palette(first, table);
    return (Metadata){read_place(dataset), table, true};
}

static bool describe(GDALDatasetH dataset, const char *path, Raster *raster, Fault *fault)
{
    Shape shape = {GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset), GDALGetRasterCount(dataset),
                   PH_U8};
    if (shape.bands == 0)
        return refuse_container(dataset, path, fault);
    shape.type = band_type(GDALGetRasterBand(dataset, 1));
    for (int b = 2; b <= shape.bands; b++)
        shape.type = type_common(shape.type, band_type(GDALGetRasterBand(dataset, b)));
    if (!shape_check(shape, fault))
        return FAIL(fault, "cannot read %s: %s", path, fault->message);
    if (!check_raw_length(dataset, path, shape, fault))
        return false;
    /* Not realpath: a link's header and other companions lie beside the link. */
    char *folder = path[0] != '/' && access(path, F_OK) == 0 ? getcwd(NULL, 0) : NULL;
    *raster =
        (Raster){.name = folder ? string_format("%s/%s", folder, path) : string_copy(path), .shape = shape};
    free(folder);
    const char *order = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    raster->interleaved = order && EQUAL(order, "PIXEL");
    raster->has_mask = GDALGetMaskFlags(GDALGetRasterBand(dataset, 1)) == GMF_PER_DATASET;
    raster->key.stamp = stamp_of(dataset, raster);
    return true;
}

bool raster_inspect(const char *path, Raster *raster, Metadata *metadata, Fault *fault)
{
    gdal_enter();
    GDALDatasetH dataset = open_raster(path, fault);
    bool ok = dataset && describe(dataset, path, raster, fault);
    if (ok)
        *metadata = read_metadata(dataset, raster->shape);
    if (dataset)
        GDALClose(dataset);
    gdal_leave();
    return ok;
}

void raster_free(Raster *raster)
{
    free(raster->name);
    ARRAY_FREE(raster->files);
}

static GDALDatasetH reopen(const char *name, uint64_t stamp, Fault *fault)
{
    GDALDatasetH dataset = open_raster(name, fault);
    if (!dataset || stamp_of(dataset, NULL) == stamp)
        return dataset;
    GDALClose(dataset);
    fault_set(fault, "%s has changed since it was loaded", name);
    return NULL;
}

bool raster_visible(const char *name, uint64_t stamp)
{
    Fault ignored;
    gdal_enter();
    GDALDatasetH dataset = reopen(name, stamp, &ignored);
    if (dataset)
        GDALClose(dataset);
    gdal_leave();
    return dataset != NULL;
}

static bool read_mask(GDALDatasetH dataset, const View *view, Range rows)
{
    int width = (int)view->shape.width;
    int count = (int)range_length(rows);
    return GDALRasterIOEx(GDALGetMaskBand(GDALGetRasterBand(dataset, 1)), GF_Read, 0, (int)rows.begin, width,
                          count, view_row(view, 0, rows.begin), width, count, GDT_Byte, 1, view->pitch,
                          NULL) == CE_None;
}

/* Reads a few megabytes of whole blocks at a time, so that GDAL's cache stays small and warm. */
static bool read_rows(GDALDatasetH dataset, int *bands, const View *view, Range rows)
{
    int block_width = 0;
    int block_height = 0;
    GDALGetBlockSize(GDALGetRasterBand(dataset, bands[0]), &block_width, &block_height);
    int64_t step = round_up(divide_up(4 << 20, view->pitch * GDALGetRasterCount(dataset)), block_height);
    int width = (int)view->shape.width;
    for (int64_t y = rows.begin; y < rows.end;) {
        int count = (int)(min64((y / step + 1) * step, rows.end) - y);
        if (GDALDatasetRasterIOEx(dataset, GF_Read, 0, (int)y, width, count, view_row(view, 0, y), width,
                                  count, gdal_type(view->shape.type), (int)view->shape.bands, bands,
                                  type_size(view->shape.type), view->pitch, view->band_pitch,
                                  NULL) != CE_None)
            return false;
        for (int b = 1; b <= GDALGetRasterCount(dataset); b++)
            GDALFlushRasterCache(GDALGetRasterBand(dataset, b));
        y += count;
    }
    return true;
}

bool raster_read(const char *name, uint64_t stamp, int64_t first_band, const View *view, Range rows,
                 Fault *fault)
{
    int *bands = NEW(int, view->shape.bands);
    for (int b = 0; b < view->shape.bands; b++)
        bands[b] = (int)first_band + b + 1;
    gdal_enter();
    GDALDatasetH dataset = reopen(name, stamp, fault);
    bool ok =
        dataset &&
        ((first_band == MASK_BAND ? read_mask(dataset, view, rows) : read_rows(dataset, bands, view, rows)) ||
         FAIL(fault, "cannot read the pixels of %s: %s", name, gdal_reason()));
    if (dataset)
        GDALClose(dataset);
    gdal_leave();
    free(bands);
    return ok;
}
