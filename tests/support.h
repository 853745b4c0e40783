/* What the suites share. Under mpirun only rank 0 returns from ph_init, so only it runs Check. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <math.h>
#include <phorus/phorus.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum { EXIT_SKIPPED = 77 };

/* An image as plain doubles, band after band, with NaN for nodata. */
typedef struct {
    int64_t width, height, bands;
    double *values;
} Grid;

/* Grids last until the end of the test. */
Grid grid_new(int64_t width, int64_t height, int64_t bands);
int64_t grid_size(Grid grid);

static inline double *grid_at(Grid grid, int64_t x, int64_t y, int64_t band)
{
    return &grid.values[((grid.bands == 1 ? 0 : band) * grid.height + y) * grid.width + x];
}

Grid grid_of(ph_image image);

/* With TEST_LEND set the pixels are lent, so that they stream. */
ph_image image_of(Grid grid, ph_type type);

/* Uniform in [0, 1). */
double random_next(uint64_t *state);

/* Values that the type holds exactly, with the ends of its range among them, and that share of nodata. */
Grid grid_random(int64_t width, int64_t height, int64_t bands, ph_type type, double nodata, uint64_t seed);

/* Nodata and infinities must be equal, and the rest within absolute + relative x |expected|. */
void assert_close(Grid actual, Grid expected, double absolute, double relative, const char *what);
void assert_same_bits(ph_image a, ph_image b);
void assert_error(const char *text, const char *part);

/* A path in a folder that is removed at the end of the run. The text lasts as long. */
const char *scratch_path(const char *name);

/* The most memory that this process has had resident. */
long peak_kibibytes(void);

/* NULL if the sample data is absent. */
const char *data_path(const char *name);

/* Starts phorus, runs the tests with a scope round each, and returns the exit status. */
int run_tests(const char *name, void (*add_tests)(TCase *tests));

#endif
