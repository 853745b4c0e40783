/* Spectra as CSV, their plots, and false colours. */
#include "comma_locale.h"

#include <cpl_minixml.h>
#include <unistd.h>

static const char *written(const char *text, size_t size)
{
    const char *path = scratch_path("spectra.csv");
    FILE *file = fopen(path, "wb");
    ck_assert(fwrite(text, 1, size, file) == size && fclose(file) == 0);
    return path;
}

static ph_spectra *loaded(const char *text, ph_load_spectra_options options)
{
    options.size = sizeof options;
    return ph_load_spectra_with(written(text, strlen(text)), &options);
}

/* Frees the spectra. */
static void assert_values(ph_spectra *spectra, int count, int bands, const double *values)
{
    ck_assert_msg(spectra, "%s", ph_error());
    ck_assert_int_eq(spectra->count, count);
    ck_assert_int_eq(spectra->bands, bands);
    for (int i = 0; i < count * bands; i++)
        ck_assert_double_eq(spectra->values[i], values[i]);
    ph_spectra_free(spectra);
}

static void assert_is_the_sample(ph_spectra *spectra)
{
    ck_assert_msg(spectra, "%s", ph_error());
    ck_assert_int_eq(strcasecmp(spectra->names[0], "tree"), 0);
    ck_assert_str_eq(spectra->wavelength_units, "Micrometers");
    ck_assert(spectra->wavelengths[0] == 0.4 && spectra->wavelengths[2] == 2.125);
    assert_values(spectra, 2, 3, (double[]){0.25, -0.5, 1.125, 1200.5, 3, 0.004});
}

static const char *const forms[] = {
    "band,wavelength_um,tree,water\n1,0.4,0.25,1200.5\n2,0.5,-0.5,3\n3,2.125,1.125,4e-3\n",
    "\xef\xbb\xbf"
    "Band;Wavelength (\u00b5m);TREE;Water\r\n1;0,4;0,25;1200,5\r\n2;0,5;-0,5;3\r\n3;2,125;1,125;4E-03",
    "Channel No.;\xb5m;tree;water\r1;0,4;0,25;1.200,5\r2;0,5;-0,5;3\r3;2,125;1,125;0,004\r\x1a",
    "Field day, 2024\n\nWAVELENGTH "
    "[microns]\ttree\twater\n0.4\t0.25\t1,200.5\n\t\t\n0.5\t\u22120.5\t3\n2.125\t1.125\t0.4%\n",
    "sep=,\n\"wl_um\",\"tree\",\"wa\"\"ter,\ndeep\"\n\"0,4\",\"0,25\",\"1\u00a0200,5\"\n\"0,5\",\"-0,5\","
    "3\n\"2,125\",\"1,125\",\"0,004\"\n",
    "Library,,,,\n,,,,\n,um , tree , water,\n,(um),(-),(-),\n,0.4, .25, +1200.5,\n,0.5, -.5, 3.,\n,2.125, "
    "1.125, .004,\nEnd of data,,,,\n",
    "# made by savetxt, 1\n# um,tree,water\n0.4,0.25,1200.5\n# a note, 2, 3\n0.5,-0.5,3\n# "
    "um,tree,water\n2.125,1.125,0.004\n",
    "  micrometers   tree   water\n  0.4   0.25  1200.5\n  0.5  -0.5   3\n  2.125 1.125 0.004\n",
    ",lambda_um,fwhm,bbl,tree,water,notes\n0,0.4,0.01,1,0.25,1200.5,\n1,0.5,0.01,0,-0.5,3,noisy\n2,2.125,0."
    "01,1,1.125,0.004\n",
    "tree|band|water|um\n1.125|3|0.004|2.125\n0.25|1|1200.5|0.4\n-0.5|2|3|0.5\n",
};

START_TEST(a_csv_as_people_save_it_reads_like_a_clean_one)
{
    assert_is_the_sample(loaded(forms[_i], (ph_load_spectra_options){0}));
}
END_TEST

START_TEST(utf_16_is_read_in_either_byte_order)
{
    char wide[400] = {0};
    wide[_i] = '\xff';
    wide[!_i] = '\xfe';
    for (size_t i = 0; forms[0][i]; i++)
        wide[2 + 2 * i + (size_t)_i] = forms[0][i];
    assert_is_the_sample(ph_load_spectra(written(wide, 2 + 2 * strlen(forms[0]))));
    ck_assert(!ph_load_spectra(written(wide + 2, 2 * strlen(forms[0]))));
    assert_error(ph_error(), "it is not text");
}
END_TEST

START_TEST(the_values_decide_where_a_name_or_a_comma_may_mean_two_things)
{
    ph_load_spectra_options none = {0};
    assert_values(loaded("reflectance\n0,25\n1,5\n", none), 1, 2, (double[]){0.25, 1.5});
    assert_values(loaded("band,dn\n1,250\n2,500\n", none), 1, 2, (double[]){250, 500});
    assert_values(loaded("band,1,2\n1,7,8\n2,9,6\n", none), 2, 2, (double[]){7, 9, 8, 6});
    assert_values(loaded("nm;dn\n400,5;1.250\n410;980\n", none), 1, 2, (double[]){1250, 980});
    assert_values(loaded("aviris_channel,river channel,bad lands\n4,9,0.5\n5,7,1\n", none), 2, 2,
                  (double[]){9, 7, 0.5, 1});
}
END_TEST

static const char *const faults[][2] = {
    {"", "is empty"},
    {"band,a\n", "has no rows of numbers"},
    {"PK\x03\x04\x81\x8d", "save the sheet as CSV"},
    {"1,0.5\n2,0.6\n", "has no header"},
    {"band,nm\n1,400\n2,410\n", "has no column of spectra"},
    {"title\n\nband,a,b\n1,0.5,0.6\n2,0.5,O.7\n3,1,2\n", "line 5, column 3 (b): \"O.7\" is not a number"},
    {"band,a,b\r\n1,0.5x,0.6\r\n2,0.5,0.7\r\n3,1,2\r\n", "line 2, column 2 (a)"},
    {"a,b\nn/a,0.6\n0.5,0.7\n1,2\n", "line 2, column 1 (a)"},
    {"a,b\nnan,nan\n0.5,0.7\n1,2\n", "line 2, column 1 (a)"},
    {"a\n0.5\n0.7\n#N/A\n", "line 4, column 1 (a)"},
    {"band,a,b\n1,0.5,0.6\n2,0.5\n3,1,2\n", "line 3, column 3 (b): the cell is empty"},
    {"band,a,b\n1,0.5,n/a\n2,0.5,n/a\n", "line 2, column 3 (b)"},
    {"band,a,b\n1,0.5,\n2,0.5,\n", "line 2, column 3 (b): the cell is empty"},
    {"band,a,b\n1,0.5,3 W\n2,0.5,4 W\n", "line 2, column 3 (b)"},
    {"band,a\n1,0.5\n2,1e999\n3,inf\n", "line 3, column 2"},
    {"band,a\n1,0.5\n2,0,6\n3,0.7\n", "line 3: it has 3 cells, but the header has 2"},
    {"band,a\n1,0.5\n2,\"0.6\n3,0.7\n", "line 3: a quote is never closed"},
    {"band;a\n1;1,250\n2;980\n", "line 2, column 2 (a): \"1,250\" may have a decimal mark or a thousands"},
    {"band,a\n1,-1.23e34\n2,0.5\n", "deleted channel"},
};

START_TEST(faults_are_named_with_their_place)
{
    ck_assert(!loaded(faults[_i][0], (ph_load_spectra_options){0}));
    assert_error(ph_error(), faults[_i][1]);
}
END_TEST

START_TEST(columns_are_chosen_by_name_or_number)
{
    static const char text[] = "x,Tree,water,band\n1,2,3,9\n4,5,6,8\n";
    ph_load_spectra_options options = {.columns = (const char *[]){"BAND", "tree", NULL}};
    assert_values(loaded(text, options), 2, 2, (double[]){9, 8, 2, 5});
    options.columns = (const char *[]){"2-3", "1", NULL};
    assert_values(loaded("1,2,3\n4,5,6\n", options), 3, 2, (double[]){2, 5, 3, 6, 1, 4});
    options.columns = (const char *[]){"5", NULL};
    ck_assert(!loaded(text, options));
    assert_error(ph_error(), "no column \"5\"; it has: 1 x, 2 Tree, 3 water, 4 band");
}
END_TEST

START_TEST(rows_are_fitted_to_the_cube_s_bands)
{
    static const char all[] = "good,a\nyes,10\nno,\nyes,30\nyes,40\n";
    ph_load_spectra_options cube = {.file_bands = 4, .bands = (int64_t[]){0, 3}, .band_count = 2};
    assert_values(loaded(all, cube), 1, 2, (double[]){10, 40});
    assert_values(loaded("a\n10\n40\n", cube), 1, 2, (double[]){10, 40});
    assert_values(loaded("band,a\n1,10\n4,40\n", cube), 1, 2, (double[]){10, 40});
    assert_values(loaded("band,a\n1,10\n2,40\n", cube), 1, 2, (double[]){10, 40});
    ck_assert(!loaded("band,a\n1,10\n3,30\n", cube));
    assert_error(ph_error(), "line 3, column 1 (band): this row is for band 3, but the cube's band 4");
    ck_assert(!loaded("a\n10\n30\n40\n", cube));
    assert_error(
        ph_error(),
        "has 3 rows, so its spectra have that many bands, but the cube has 4 bands, of which 2 are in use");
    assert_values(loaded(all, (ph_load_spectra_options){.file_bands = 3}), 1, 3, (double[]){10, 30, 40});
    assert_values(loaded("bad,a\n0,1\n1,2\n", (ph_load_spectra_options){.file_bands = 1}), 1, 1,
                  (double[]){1});
    ck_assert(!loaded(all, (ph_load_spectra_options){.file_bands = 5}));
    assert_error(ph_error(), "has 4 rows, so its spectra have that many bands, but the cube has 5 bands");
}
END_TEST

static const char awkward[] = "<script>a & \"b\"; c, \u00e9";

static ph_spectra *awkward_spectra(void)
{
    ph_spectra *spectra = loaded(forms[0], (ph_load_spectra_options){0});
    free(spectra->names[1]);
    spectra->names[1] = strdup(awkward);
    spectra->values[1] = 0.1 + 0.2;
    spectra->values[5] = -1e-300 / 3;
    return spectra;
}

START_TEST(saved_spectra_read_back_exactly)
{
    use_comma_locale();
    ph_spectra *spectra = awkward_spectra();
    const char *path = scratch_path("saved.csv");
    ph_save_spectra_options options = {sizeof options, (int64_t[]){2, 3, 9}};
    ck_assert(!ph_save_spectra_with(spectra, path, &options));
    char text[400] = "";
    FILE *file = fopen(path, "r");
    ck_assert(fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    assert_error(text, "band,wavelength_um,tree,\"<script>a & \"\"b\"\"; c, \u00e9\"\n3,0.4,0.25,1200.5\n4,");
    ph_spectra *again = ph_load_spectra(path);
    ck_assert_str_eq(again->names[1], awkward);
    assert_values(again, 2, 3, spectra->values);
    ph_spectra_free(spectra);
    setlocale(LC_NUMERIC, "C");
    ck_assert(ph_check_save_spectra(scratch_path("absent/a.csv")));
    assert_error(ph_error(), "its folder");
    ck_assert(!ph_check_save_spectra(scratch_path("unwritten.csv")) &&
              access(scratch_path("unwritten.csv"), F_OK) != 0);
}
END_TEST

/* Parses the plot, and counts the pieces of its second curve. */
static int pieces_plotted(const ph_spectra *spectra, const int64_t *bands)
{
    const char *path = scratch_path("plot.svg");
    ph_save_spectra_options options = {sizeof options, bands, "</svg>\x01\xff"};
    ck_assert(!ph_plot_spectra_with(spectra, path, &options));
    CPLXMLNode *svg = CPLParseXMLFile(path);
    ck_assert_ptr_nonnull(svg);
    int pieces = 0;
    for (const CPLXMLNode *node = svg->psChild; node; node = node->psNext) {
        const char *line = CPLGetXMLValue(node, "d", "");
        ck_assert_msg(!strpbrk(line, "n,"), "%s", line);
        for (; *line && strcmp(CPLGetXMLValue(node, "title", ""), spectra->names[1]) == 0; line++)
            pieces += *line == 'M';
    }
    CPLDestroyXMLNode(svg);
    return pieces;
}

START_TEST(a_plot_keeps_names_as_text_and_has_gaps)
{
    use_comma_locale();
    ph_spectra *spectra = awkward_spectra();
    ck_assert_int_eq(pieces_plotted(spectra, NULL), 1);
    ck_assert_int_eq(pieces_plotted(spectra, (int64_t[]){0, 1, 7}), 2);
    ph_spectra_free(spectra);
    char text[1000] = "nm,flat,level\n";
    for (int b = 0; b < 40; b++)
        sprintf(text + strlen(text), "%d,7,7\n", 400 + 10 * b + (b >= 10) * 200 - (b >= 30) * 25);
    spectra = loaded(text, (ph_load_spectra_options){0});
    ck_assert_int_eq(pieces_plotted(spectra, NULL), 3);
    spectra->wavelengths[0] = spectra->values[45] = NAN;
    ck_assert_int_eq(pieces_plotted(spectra, NULL), 2);
    setlocale(LC_NUMERIC, "C");
    ph_spectra_free(spectra);
}
END_TEST

START_TEST(false_colours_are_those_of_the_plot)
{
    float shares[] = {1, -0.2F, 0.5F, 0, NAN, 0, 300, 0.5F, 0, NAN};
    Grid colours = grid_of(ph_false_colour(ph_from_memory(shares, 5, 1, 2, PH_F32)));
    double expected[] = {0x1f, 0xff, 0x8f, 0, NAN, 0x77, 0x7f, 0x7b, 0, NAN, 0xd4, 0x0e, 0x71, 0, NAN};
    assert_close(colours, (Grid){5, 1, 3, expected}, 0, 0, "colours");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_csv_as_people_save_it_reads_like_a_clean_one, 0, LENGTH(forms));
    tcase_add_loop_test(tests, utf_16_is_read_in_either_byte_order, 0, 2);
    tcase_add_test(tests, the_values_decide_where_a_name_or_a_comma_may_mean_two_things);
    tcase_add_loop_test(tests, faults_are_named_with_their_place, 0, LENGTH(faults));
    tcase_add_test(tests, columns_are_chosen_by_name_or_number);
    tcase_add_test(tests, rows_are_fitted_to_the_cube_s_bands);
    tcase_add_test(tests, saved_spectra_read_back_exactly);
    tcase_add_test(tests, a_plot_keeps_names_as_text_and_has_gaps);
    tcase_add_test(tests, false_colours_are_those_of_the_plot);
}

int main(void)
{
    return run_tests("spectra_files", add_tests);
}
