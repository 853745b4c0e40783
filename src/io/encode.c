#include "io/encode.h"

#include "core/bytes.h"

#include <math.h>
#include <string.h>

static bool listed(GDALDriverH driver, const char *key, const char *word)
{
    const char *list = GDALGetMetadataItem(driver, key, NULL);
    char **words = CSLTokenizeString(list ? list : "");
    bool found = CSLFindString(words, word) >= 0;
    CSLDestroy(words);
    return found;
}

static bool writes_rasters(GDALDriverH driver)
{
    /* A VRT or MEM "file" would only point at our memory. */
    const char *name = GDALGetDriverShortName(driver);
    return listed(driver, GDAL_DCAP_RASTER, "YES") && !EQUAL(name, "VRT") && !EQUAL(name, "MEM") &&
           (listed(driver, GDAL_DCAP_CREATE, "YES") || listed(driver, GDAL_DCAP_CREATECOPY, "YES"));
}

static GDALDriverH driver_for_extension(const char *extension)
{
    static const char *const envi[] = {"bsq", "bil", "bip", "dat", "img", NULL};
    if (CSLFindString((char **)envi, extension) >= 0)
        return GDALGetDriverByName("ENVI");
    if (EQUAL(extension, "tif") || EQUAL(extension, "tiff"))
        return GDALGetDriverByName("GTiff");
    for (int i = 0; i < GDALGetDriverCount(); i++)
        if (writes_rasters(GDALGetDriver(i)) && listed(GDALGetDriver(i), GDAL_DMD_EXTENSIONS, extension))
            return GDALGetDriver(i);
    return NULL;
}

static bool check_driver(GDALDriverH driver, const Destination *destination, Shape shape, Fault *fault)
{
    if (!driver && !destination->format)
        return FAIL(fault, "its extension names no format that GDAL writes; .tif suits any image");
    if (!driver || !writes_rasters(driver))
        return FAIL(fault, "GDAL writes no raster format called %s", destination->format);
    const char *name = GDALGetDriverShortName(driver);
    GDALDataType type = gdal_type(shape.type);
    bool tagged_byte = shape.type == PH_I8 && type == GDT_Byte;
    bool unlisted = GDALGetMetadataItem(driver, GDAL_DMD_CREATIONDATATYPES, NULL) &&
                    !listed(driver, GDAL_DMD_CREATIONDATATYPES, GDALGetDataTypeName(type));
    /* GeoTIFF takes every type, though its list lacks some. */
    if (type == GDT_Unknown || (!EQUAL(name, "GTiff") && (tagged_byte || unlisted)))
        return FAIL(fault, "%s cannot hold %s pixels; use .tif, or convert the image first", name,
                    type_name(shape.type));
    if (!GDALValidateCreationOptions(driver, (char **)destination->creation_options))
        return FAIL(fault, "%s", CPLGetLastErrorMsg());
    return true;
}

GDALDriverH encode_driver(const Destination *destination, Shape shape, Fault *fault)
{
    char *extension = string_copy(CPLGetExtension(destination->path));
    GDALDriverH driver =
        destination->format ? GDALGetDriverByName(destination->format) : driver_for_extension(extension);
    free(extension);
    return check_driver(driver, destination, shape, fault) ? driver : NULL;
}

static void set_nodata(GDALRasterBandH band, ph_type type, long double nodata)
{
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
    if (type == PH_I64)
        GDALSetRasterNoDataValueAsInt64(band, (int64_t)nodata);
    else if (type == PH_U64)
        GDALSetRasterNoDataValueAsUInt64(band, (uint64_t)nodata);
    else
#endif
        GDALSetRasterNoDataValue(band, type_is_real(type) && isnan(nodata) ? NAN : (double)nodata);
}

static void set_palette(GDALRasterBandH band, const BandTable *table)
{
    GDALColorTableH palette = GDALCreateColorTable(GPI_RGB);
    for (int i = 0; i < table->palette_size; i++) {
        const int16_t *rgba = table->palette[i];
        GDALSetColorEntry(palette, i, &(GDALColorEntry){rgba[0], rgba[1], rgba[2], rgba[3]});
    }
    GDALSetRasterColorTable(band, palette);
    GDALDestroyColorTable(palette);
}

static void describe_band(GDALRasterBandH band, const Metadata *metadata, int64_t index)
{
    const BandTable *table = metadata->bands;
    const BandInfo *info = &table->band[index];
    if (info->name)
        GDALSetDescription(band, info->name);
    if (!isnan(info->wavelength)) {
        GDALSetMetadataItem(band, "wavelength", CPLSPrintf("%.15g", info->wavelength), NULL);
        GDALSetMetadataItem(band, "wavelength_units", table->wavelength_units, NULL);
    }
    if (!metadata->original_values)
        return;
    GDALSetRasterScale(band, info->scale);
    GDALSetRasterOffset(band, info->offset);
    GDALSetRasterColorInterpretation(band, (GDALColorInterp)info->colour);
    if (table->palette)
        set_palette(band, table);
}

/* The ENVI driver writes wavelengths to the header only from this domain. */
static void describe_for_envi(GDALDatasetH dataset, const BandTable *table)
{
    Bytes list = {0};
    bool complete = true;
    for (int64_t b = 0; b < table->count; b++) {
        complete = complete && !isnan(table->band[b].wavelength);
        bytes_print(&list, "%s%s", b ? ", " : "{", CPLSPrintf("%.15g", table->band[b].wavelength));
    }
    bytes_print(&list, "}");
    if (complete) {
        GDALSetMetadataItem(dataset, "wavelength", list.data, "ENVI");
        GDALSetMetadataItem(dataset, "wavelength_units", table->wavelength_units, "ENVI");
    }
    bytes_free(&list);
}

/* A data set over the picture's own memory. */
static GDALDatasetH wrap(const Picture *picture)
{
    const View *pixels = &picture->pixels;
    Shape shape = pixels->shape;
    GDALDriverH memory = GDALGetDriverByName("MEM");
    GDALDatasetH dataset = GDALCreate(memory, "", (int)shape.width, (int)shape.height, 0, GDT_Byte, NULL);
    for (int b = 0; dataset && b < shape.bands; b++) {
        char **options =
            CSLSetNameValue(NULL, "DATAPOINTER", CPLSPrintf("%p", (void *)view_row(pixels, b, 0)));
        options = CSLSetNameValue(options, "LINEOFFSET", CPLSPrintf("%lld", (long long)pixels->pitch));
        GDALAddBand(dataset, gdal_type(shape.type), options);
        CSLDestroy(options);
        GDALRasterBandH band = GDALGetRasterBand(dataset, b + 1);
        if (picture->has_nodata)
            set_nodata(band, shape.type, picture->nodata);
        if (picture->metadata.bands)
            describe_band(band, &picture->metadata, b);
    }
    Georeference *place = picture->metadata.place;
    if (dataset && place && place->has_transform)
        GDALSetGeoTransform(dataset, place->transform);
    if (dataset && place && place->crs)
        GDALSetProjection(dataset, place->crs);
    return dataset;
}

bool encode(GDALDriverH driver, const char *path, const char *const *creation_options, const Picture *picture)
{
    GDALDatasetH source = wrap(picture);
    if (!source)
        return false;
    char **options = CSLDuplicate((char **)creation_options);
    if (picture->pixels.shape.type == PH_I8 && gdal_type(PH_I8) == GDT_Byte)
        options = CSLSetNameValue(options, "PIXELTYPE", "SIGNEDBYTE");
    bool envi = EQUAL(GDALGetDriverShortName(driver), "ENVI");
    const char *extension = CPLGetExtension(path);
    if (envi && !CSLFetchNameValue(options, "INTERLEAVE")) {
        const char *order = EQUAL(extension, "bil") ? "BIL" : EQUAL(extension, "bip") ? "BIP" : "BSQ";
        options = CSLSetNameValue(options, "INTERLEAVE", order);
    }
    GDALDatasetH written = GDALCreateCopy(driver, path, source, FALSE, options, NULL, NULL);
    if (written && envi) {
        GDALSetDescription(written, CPLGetFilename(path)); /* or the header would name the hidden folder */
        if (picture->metadata.bands)
            describe_for_envi(written, picture->metadata.bands);
    }
    if (written)
        GDALClose(written);
    GDALClose(source);
    CSLDestroy(options);
    return written && !gdal_error(); /* a full disk may show only while closing */
}
