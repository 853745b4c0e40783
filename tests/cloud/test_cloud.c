/* Each mask equals the reference exactly, and so has the same bits at any number of ranks. */
#include "products.h"

#include <gdal.h>
#include <unistd.h>

#define OPTIONS(...) (&(ph_cloud_options){.size = sizeof(ph_cloud_options), __VA_ARGS__})

static const ph_cloud_options usual = {.size = sizeof usual};

static ph_image classify(Grid spectra, const ph_cloud_options *options)
{
    ph_image all = image_of(spectra, PH_F32);
    ph_cloud_bands bands = {sizeof bands,        ph_band(all, BLUE),  ph_band(all, GREEN),
                            ph_band(all, RED),   ph_band(all, NIR),   ph_band(all, SWIR1),
                            ph_band(all, SWIR2), ph_band(all, KELVIN)};
    return ph_cloud_classify(&bands, options);
}

static int64_t count_of(Grid mask, double kind)
{
    int64_t count = 0;
    for (int64_t i = 0; i < grid_size(mask); i++)
        count += mask.values[i] == kind;
    return count;
}

static void assert_mask(const char *product, Grid spectra, const ph_cloud_options *given)
{
    ph_cloud_cover cover = {.size = sizeof cover};
    ph_cloud_options options = *given;
    options.cover = &cover;
    Grid expected = reference_mask(spectra, &options);
    assert_close(grid_of(ph_cloud_with(product, &options)), expected, 0, 0, product);
    const int64_t counts[] = {cover.clear, cover.cloud, cover.ambiguous, cover.snow};
    for (int kind = 0; kind < LENGTH(counts); kind++)
        ck_assert_int_eq(counts[kind], count_of(expected, kind));
    ck_assert_int_gt(cover.cloud, 0);
    ck_assert(cover.cloud_cover ==
              (double)cover.cloud / (double)(counts[0] + counts[1] + counts[2] + counts[3]));
}

static void assert_refused(const char *product, const ph_cloud_options *options, const char *cause)
{
    assert_error(ph_image_error(ph_cloud_with(product, options)), cause);
}

START_TEST(the_test_vectors_get_their_classes)
{
    Grid spectra = grid_new(VECTORS, 1, BANDS);
    for (int i = 0; i < VECTORS * KELVIN; i++)
        *grid_at(spectra, i / KELVIN, 0, i % KELVIN) = vectors[i / KELVIN].spectrum[i % KELVIN];
    Grid acca = grid_of(classify(spectra, OPTIONS(.profile = PH_CLOUD_ACCA)));
    Grid acca6 = grid_of(classify(spectra, NULL));
    for (int i = 0; i < VECTORS; i++)
        ck_assert_msg(acca.values[i] == vectors[i].acca && acca6.values[i] == vectors[i].acca6,
                      "%s is %g and %g", vectors[i].name, acca.values[i], acca6.values[i]);
}
END_TEST

START_TEST(each_profile_and_clean_up_follows_its_definition)
{
    Grid spectra = random_spectra(83, 41, 1);
    for (int64_t i = 0; i < grid_size(spectra); i += 131)
        spectra.values[i] = NAN;
    for (int i = 0; i < 9; i++) {
        const ph_cloud_options *options =
            OPTIONS(.profile = (ph_cloud_profile)(i % 3), .fill_holes = i >= 3, .dilate = i < 6 ? 0 : i - 5);
        assert_close(grid_of(classify(spectra, options)), reference_mask(spectra, options), 0, 0, "rules");
    }
}
END_TEST

START_TEST(every_threshold_is_a_parameter)
{
    Grid spectra = random_spectra(70, 50, 2);
    for (const ph_cloud_threshold *known = ph_cloud_thresholds(); known->name; known++) {
        if (strcmp(known->name, "composite_cold") == 0) /* it changes a count, and no class */
            continue;
        bool raised =
            strstr(known->name, "floor") || strstr(known->name, "2_min") || strstr(known->name, "k_nir");
        ph_cloud_threshold changed = {known->name, raised ? known->value + 0.2 : known->value * 0.6};
        ph_cloud_options options = {.size = sizeof options, .fill_holes = true};
        options.profile = known->value > 100 ? PH_CLOUD_THERMAL : PH_CLOUD_ACCA6;
        Grid before = reference_mask(spectra, &options);
        options.thresholds = &changed;
        options.threshold_count = 1;
        Grid after = reference_mask(spectra, &options);
        ck_assert_msg(count_of(before, 0) != count_of(after, 0) || count_of(before, 1) != count_of(after, 1),
                      "%s changes nothing", known->name);
        assert_close(grid_of(classify(spectra, &options)), after, 0, 0, known->name);
    }
    assert_refused("any", OPTIONS(.thresholds = &(ph_cloud_threshold){"red", 1}, .threshold_count = 1),
                   "no threshold called \"red\"");
}
END_TEST

START_TEST(sentinel_products_are_scaled_joined_and_read_within_their_box)
{
    static const SentinelPlan plans[] = {{"full.SAFE", 61, 47, {0, 0, 61, 47}},
                                         {"offset.SAFE", 96, 84, {30, 18, 36, 42}, -1000, .outlined = true},
                                         {"tagged.SAFE", 61, 47, {14, 6, 47, 30}, -1000, .tagged = true}};
    static const ph_pixel_box boxes[] = {{0, 0, 61, 47}, {24, 12, 48, 54}, {14, 6, 47, 30}};
    const char *folder = path_of("%s", plans[_i].name);
    Grid spectra = write_sentinel(&plans[_i]);
    assert_mask(folder, spectra, &usual);
    assert_mask(path_of("%s/MTD_MSIL1C.xml", plans[_i].name), spectra,
                OPTIONS(.profile = PH_CLOUD_ACCA, .fill_holes = true, .dilate = 2));
    zip_folder(folder, path_of("%d a.zip", _i));
    assert_mask(path_of("%d a.zip", _i), spectra, &usual);

    ph_cloud_cover cover = {.size = sizeof cover};
    ph_pixel_box box = boxes[_i];
    ph_image cropped = ph_cloud_with(folder, OPTIONS(.crop = true, .cover = &cover));
    ck_assert_mem_eq(&cover.box, &box, sizeof box);
    ph_scenes *catalogued = ph_scene_read(folder, NULL);
    ck_assert_mem_eq(&ph_scenes_at(catalogued, 0)->valid_box, &box, sizeof box);
    ph_scenes_free(catalogued);
    ph_image whole = ph_cloud(folder);
    ck_assert(ph_minimum(ph_eq(cropped, ph_crop(whole, box.x, box.y, box.width, box.height))) == 1);
    assert_same_bits(ph_cloud_with(folder, OPTIONS(.use_box = true, .box = {31, 19, 12, 9}, .crop = true)),
                     ph_crop(whole, 31, 19, 12, 9));

    Grid means = grid_new(spectra.width / 2, spectra.height / 2, BANDS);
    for (int64_t i = 0; i < 4 * grid_size(means); i++) {
        int64_t pixel = i / 4 % (means.width * means.height);
        means.values[i / 4] +=
            *grid_at(spectra, pixel % means.width * 2 + i % 2, pixel / means.width * 2 + i / 2 % 2,
                     i / 4 / (means.width * means.height)) /
            4;
    }
    assert_mask(folder, means, OPTIONS(.coarse = true));
}
END_TEST

START_TEST(the_saved_mask_has_its_place_and_colours_and_the_overlay_shows_it)
{
    Grid mask = reference_mask(write_sentinel(&(SentinelPlan){"saved", 60, 40, {10, 4, 40, 30}}), &usual);
    ph_image overlay = {0};
    ck_assert_int_eq(
        ph_save(ph_cloud_with(path_of("saved"), OPTIONS(.overlay = &overlay)), path_of("mask.tif")), 0);
    GDALDatasetH file = GDALOpen(path_of("mask.tif"), GA_ReadOnly);
    GDALRasterBandH band = GDALGetRasterBand(file, 1);
    double transform[6];
    GDALGetGeoTransform(file, transform);
    ck_assert(transform[0] == 4e5 && transform[3] == 5e6 && transform[1] == 10);
    ck_assert_ptr_nonnull(strstr(GDALGetProjectionRef(file), "32619"));
    ck_assert(GDALGetRasterNoDataValue(band, NULL) == 255 && GDALGetRasterDataType(band) == GDT_Byte);
    ck_assert_int_eq(GDALGetColorEntry(GDALGetRasterColorTable(band), PH_CLASS_CLOUD)->c2, 220);
    GDALClose(file);
    assert_close(grid_of(ph_load(path_of("mask.tif"))), mask, 0, 0, "the file");
    Grid picture = grid_of(overlay);
    ck_assert_int_eq(grid_size(picture), 3 * grid_size(mask));
    for (int64_t i = 0; i < grid_size(mask); i++) {
        double red = picture.values[i];
        double blue = picture.values[i + 2 * grid_size(mask)];
        ck_assert(isnan(mask.values[i]) ? red + blue == 0
                                        : mask.values[i] != 1 || (red > 128 && blue <= 128));
    }
}
END_TEST

/* Its colours are noted while the mask is made. Where the last column lacks some, it repeats the one before.
 */
START_TEST(a_large_scene_has_true_colours_in_its_overlay)
{
    static const double forest[] = {0.096, 0.054, 0.024, 0.35, 0.16, 0.07};
    static const double colour[] = {51, 76.5, 102};
    Grid spectra = grid_new(4102 + _i, 4, KELVIN);
    for (int64_t i = 0; i < grid_size(spectra); i++)
        spectra.values[i] = forest[i / (4 * spectra.width)] / (i % spectra.width / 3 % 2 ? 4 : 1);
    ck_assert_int_eq(ph_save(image_of(spectra, PH_F32), path_of("wide.tif")), 0);
    ph_image overlay = {0};
    ph_cloud_with(path_of("wide.tif"), OPTIONS(.overlay = &overlay));
    Grid expected = grid_new(1368, 2, 3);
    for (int64_t i = 0; i < grid_size(expected); i++)
        expected.values[i] =
            colour[i / (2 * expected.width)] / (i % 2 && (_i == 2 || i % 1368 < 1367) ? 2 : 1);
    assert_close(grid_of(overlay), expected, 0.51, 0, "the overlay");
}
END_TEST

START_TEST(an_empty_scene_has_no_cover)
{
    write_sentinel(&(SentinelPlan){"empty", 24, 18});
    ph_cloud_cover cover = {.size = sizeof cover};
    ph_image overlay = {0};
    ph_image mask = ph_cloud_with(path_of("empty"), OPTIONS(.cover = &cover, .overlay = &overlay));
    ck_assert(ph_width(mask) == 24 && ph_count_valid(mask) == 0 && ph_maximum(overlay) == 0);
    ck_assert(isnan(cover.cloud_cover) && !cover.box.width);
}
END_TEST

START_TEST(landsat_products_are_scaled_by_their_mtl)
{
    Grid spectra = write_landsat(_i == 7 ? "etm" : "oli", _i, "L1TP", 41.5);
    assert_mask(path_of(_i == 7 ? "etm" : "oli"), spectra, &usual);
    const char *mtl = path_of("%s/scene_MTL.txt", _i == 7 ? "etm" : "oli");
    assert_mask(mtl, spectra, OPTIONS(.profile = PH_CLOUD_THERMAL));
    ph_cloud_cover cover = {.size = sizeof cover};
    ph_cloud_with(mtl, OPTIONS(.profile = PH_CLOUD_THERMAL, .cover = &cover));
    ph_cloud_threshold cold = {"composite_max", 210};
    Grid colder = reference_mask(
        spectra, OPTIONS(.profile = PH_CLOUD_THERMAL, .thresholds = &cold, .threshold_count = 1));
    ck_assert(cover.cold_cloud == count_of(colder, 1) && cover.cold_cloud < cover.cloud);
}
END_TEST

/* A threshold on either side of the published value shows what a number was taken for. */
START_TEST(numbers_become_the_published_values)
{
    static const struct {
        const char *product, *red, *thermal;
        double number, reflectance;
    } cases[] = {{"S2A_MSIL1C_20200101T000000_N0208_R1", "B04.tif", NULL, 3500, 0.35},
                 {"S2A_MSIL1C_20200101T000000_N0400_R1", "B04.tif", NULL, 3500, 0.25},
                 {"published", "LC0_B4.TIF", "LC0_B10.TIF", 15000, 0.230940}};
    static const char *const others[][3] = {{"B03.tif", "B08.tif", "B11.tif"},
                                            {"LC0_B3.TIF", "LC0_B5.TIF", "LC0_B6.TIF"}};
    const char *product = cases[_i].product;
    bool landsat = cases[_i].thermal;
    if (landsat) {
        write_landsat(product, 8, "L1TP", 60);
        unlink(path_of("%s/LC0_B2.TIF", product));
        ph_save(ph_constant(2, 2, 1, PH_U16, 25000), path_of("%s/%s", product, cases[_i].thermal));
    }
    for (int b = 0; b < 4; b++)
        ph_save(ph_constant(2, 2, 1, PH_U16, cases[_i].number + (b == 1) * 100),
                path_of("%s/%s", product, b < 3 ? others[landsat][b] : cases[_i].red));
    for (int side = -1; side <= 1; side += 2) {
        ph_cloud_threshold limits[] = {{"red_min", cases[_i].reflectance + side * 1e-6},
                                       {"temperature_max", 291.706 - side * 1e-3}};
        for (int i = 0; i <= landsat; i++) {
            ph_image mask = ph_cloud_with(path_of("%s", product),
                                          OPTIONS(.profile = i ? PH_CLOUD_THERMAL : PH_CLOUD_ACCA,
                                                  .thresholds = &limits[i], .threshold_count = 1));
            ck_assert_double_eq(ph_maximum(mask), side < 0 ? PH_CLASS_CLOUD
                                                  : i      ? PH_CLASS_CLEAR
                                                           : PH_CLASS_AMBIGUOUS);
        }
    }
}
END_TEST

START_TEST(rasters_and_loose_bands_need_reflectances_or_a_stated_scale)
{
    Grid spectra = random_spectra(40, 30, 5);
    for (int64_t i = 0; i < KELVIN * 40 * 30; i++)
        spectra.values[i] = i % 40 < 4 ? NAN : (float)fmax(round(spectra.values[i] * 1e4), 1) / 10000;
    ph_image all = image_of(spectra, PH_F32);
    ph_image six = ph_fill_nodata(ph_pick_bands(all, (int64_t[]){0, 1, 2, 3, 4, 5}, 6), 0);
    ph_image numbers = ph_cast(ph_mul(six, 10000), PH_U16);
    ph_save_all((ph_image[]){all, six, numbers, ph_cast(numbers, PH_F32), ph_band(six, 0)},
                (const char *[]){path_of("7.tif"), path_of("6.tif"), path_of("u16.tif"), path_of("f32.tif"),
                                 path_of("1.tif")},
                5, NULL);
    assert_mask(path_of("6.tif"), spectra, &usual);
    assert_mask(path_of("7.tif"), spectra, OPTIONS(.profile = PH_CLOUD_THERMAL));
    assert_mask(path_of("u16.tif"), spectra, OPTIONS(.quantification = 10000));
    assert_refused(path_of("u16.tif"), NULL, "u16.tif holds unscaled numbers");
    assert_refused(path_of("f32.tif"), NULL, "f32.tif holds unscaled numbers");
    assert_refused(path_of("u16.tif"), OPTIONS(.quantification = 100), "unscaled numbers");
    assert_refused(path_of("6.tif"), OPTIONS(.use_offset = true), "6.tif is black");
    assert_refused(path_of("6.tif"), OPTIONS(.use_offset = true, .offset = -1000), "6.tif is black");
    assert_refused(path_of("1.tif"), NULL, "lacks the blue band");
    ph_image swapped = ph_pick_bands(six, (int64_t[]){2, 1, 0, 3, 4, 5}, 6);
    ph_save_all(
        (ph_image[]){ph_name_bands(swapped, (const char *[]){"B4", "B3", "B2", "B8", "B11", "B12"}),
                     ph_name_bands(swapped, (const char *[]){"B4", "B3", "B2", "B8A", "B11", "B12"}),
                     ph_name_bands(six, (const char *[]){"B1", "B2", "B3", "B4", "B5", "B7"}), six},
        (const char *[]){path_of("named.tif"), path_of("8A.tif"), path_of("etm.tif"), path_of("S2_L2A.tif")},
        4, NULL);
    assert_mask(path_of("named.tif"), spectra, &usual);
    assert_mask(path_of("etm.tif"), spectra, &usual);
    assert_refused(path_of("8A.tif"), NULL, "names no band nir, and its bands are not in the usual order");
    assert_refused(path_of("S2_L2A.tif"), NULL, "Level 2");
    assert_refused(path_of("6.tif"), OPTIONS(.profile = PH_CLOUD_THERMAL), "thermal band in kelvin");
    static const char *const names[] = {"x_b2", "B03", "red", "x-B08", "x_B11", "swir22"};
    for (int b = 0; b < LENGTH(names); b++)
        ph_save(ph_band(ph_select(numbers, ph_add(numbers, 1000), 0), b), path_of("loose/%s.TIF", names[b]));
    assert_refused(path_of("loose"), NULL, "unscaled numbers");
    assert_mask(path_of("loose"), spectra, OPTIONS(.use_offset = true, .offset = -1000));
    write_text(path_of("loose/tileInfo.json"),
               "{\"productName\": \"S2B_MSIL1C_20230729T153601_N0509_R111\"}");
    assert_mask(path_of("loose"), spectra, &usual);
    ph_save(ph_constant(7, 5, 1, PH_U16, 0), path_of("loose/B01.tif"));
    assert_mask(path_of("loose"), spectra, &usual);
    rename(path_of("loose"), path_of("S2B_19UDP_20230729_0_L2A"));
    assert_refused(path_of("S2B_19UDP_20230729_0_L2A"), OPTIONS(.use_offset = true), "Level 2");
}
END_TEST

START_TEST(bad_products_are_refused_by_name)
{
    const char *tile = path_of("bad/tile");
    write_sentinel(&(SentinelPlan){"bad/tile", 24, 18, {0, 0, 24, 18}});
    assert_refused(tile, OPTIONS(.profile = PH_CLOUD_THERMAL), "lacks the thermal band");
    assert_refused(tile, OPTIONS(.use_box = true, .box = {20, 0, 5, 5}), "does not lie within");
    const char *b12 = sentinel_band_path("bad/tile", "B12");
    assert_refused(tile, OPTIONS(.outputs = (const char *[]){b12, NULL}), "would replace the input");
    ph_image band = ph_constant(12, 9, 1, PH_U16, 900);
    ph_save(ph_georeference(band, (double[]){4e5 + 40, 20, 0, 5e6, 0, -20}, "EPSG:32619"), b12);
    assert_refused(tile, NULL, "do not cover the same ground");
    ph_save(ph_georeference(band, (double[]){4e5, 20, 0, 5e6, 0, -20}, "EPSG:32620"), b12);
    assert_refused(tile, NULL, "do not cover the same ground");
    ph_save(ph_constant(15, 9, 1, PH_U16, 900), b12);
    assert_refused(tile, NULL, "15 x 9, which does not fit");
    unlink(b12);
    assert_refused(tile, NULL, "lacks band B12 (swir2)");
    ck_assert(!ph_failed(ph_cloud_with(tile, OPTIONS(.profile = PH_CLOUD_ACCA))));
    write_text(path_of("bad/tile/GRANULE/L1C_T19UDP/MTD_TL.xml"),
               "<T><Mean_Sun_Angle><ZENITH_ANGLE unit=\"deg\">97.5</ZENITH_ANGLE></Mean_Sun_Angle></T>");
    assert_refused(tile, NULL, "night scene");
    rename(path_of("bad/tile/MTD_MSIL1C.xml"), path_of("bad/tile/MTD_MSIL2A.xml"));
    assert_refused(tile, NULL, "Level 2");

    write_landsat("bad/night", 8, "L1GT", -12);
    assert_refused(path_of("bad/night"), NULL, "night scene");
    write_landsat("bad/landsat", 8, "L2SP", 30);
    assert_refused(path_of("bad/landsat"), NULL, "Level 2");
    write_landsat("bad/landsat", 8, "L1TP", 30);
    unlink(path_of("bad/landsat/LC0_B5.TIF"));
    assert_refused(path_of("bad/landsat"), NULL, "lacks band 5 (nir)");
    assert_refused(path_of("bad"), NULL, "several products");
    write_text(path_of("cut.zip"), "PK");
    assert_refused(path_of("cut.zip"), NULL, "damaged or cut short");
    assert_refused(path_of("none.SAFE"), NULL, "No such file");
}
END_TEST

START_TEST(metadata_reads_alike_in_every_form)
{
    static const char *const forms[] = {
        "GROUP = A\n  GROUP = B\n  LIST = (1,\n 2)\n X = \"a = b\"\n  END_GROUP = B\n  X = 2\nEND_GROUP = "
        "A\nEND\n",
        "\xef\xbb\xbfgroup=A\r\n\r\ngroup=B\r\nx=\"a = b\" \r\nend_group\r\nX=2\r\nend_group=A",
        "<?xml version='1.0'?><!-- c --><n:A><B><X unit='m'> a = b </X></B><X>2</X></n:A>",
        "{\"A\": {\"B\": [{\"X\": \"a = b\"}], \"X\": 2}}"};
    write_text(path_of("form"), "%s", forms[_i]);
    ph_field *fields = ph_read_fields(path_of("form"));
    ck_assert_pstr_eq(ph_find_field(fields, "x"), "a = b");
    ck_assert_pstr_eq(ph_find_field(fields, "A/X"), "2");
    ck_assert_pstr_eq(ph_find_field(fields, "X@unit"), _i == 2 ? "m" : NULL);
    ck_assert_ptr_null(ph_find_field(fields, "C/A/B/X"));
    free(fields);
    write_text(path_of("form"), "%.30s", forms[_i]);
    ck_assert_ptr_null(_i == 2 ? ph_read_fields(path_of("none")) : ph_read_fields(path_of("form")));
    assert_error(ph_error(), _i == 2 ? "No such file" : "form");
}
END_TEST

START_TEST(an_envi_header_reads_as_fields)
{
    write_text(path_of("a.hdr"),
               "ENVI \r\n; bands = 9\r\ndescription = {\r\n 5\" (a = b }\r\n\r\nbands= 3 \r\n"
               "band names = {a,\r\n b}\r\nbbl = {}");
    ph_field *fields = ph_read_fields(path_of("a.hdr"));
    ck_assert_pstr_eq(ph_find_field(fields, "description"), "5\" (a = b");
    ck_assert_pstr_eq(ph_find_field(fields, "bands"), "3");
    ck_assert_pstr_eq(ph_find_field(fields, "band names"), "a,\r\n b");
    ck_assert(!*fields[3].value && !fields[4].name);
    free(fields);
    write_text(path_of("a.hdr"), "ENVI\nbbl = {1, 0");
    ck_assert_ptr_null(ph_read_fields(path_of("a.hdr")));
    assert_error(ph_error(), "cut short");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_test_vectors_get_their_classes);
    tcase_add_test(tests, each_profile_and_clean_up_follows_its_definition);
    tcase_add_test(tests, every_threshold_is_a_parameter);
    tcase_add_loop_test(tests, sentinel_products_are_scaled_joined_and_read_within_their_box, 0, 3);
    tcase_add_test(tests, the_saved_mask_has_its_place_and_colours_and_the_overlay_shows_it);
    tcase_add_loop_test(tests, a_large_scene_has_true_colours_in_its_overlay, 0, 3);
    tcase_add_test(tests, an_empty_scene_has_no_cover);
    tcase_add_loop_test(tests, landsat_products_are_scaled_by_their_mtl, 7, 9);
    tcase_add_loop_test(tests, numbers_become_the_published_values, 0, 3);
    tcase_add_test(tests, rasters_and_loose_bands_need_reflectances_or_a_stated_scale);
    tcase_add_test(tests, bad_products_are_refused_by_name);
    tcase_add_loop_test(tests, metadata_reads_alike_in_every_form, 0, 4);
    tcase_add_test(tests, an_envi_header_reads_as_fields);
}

int main(void)
{
    return run_tests("cloud", add_tests);
}
