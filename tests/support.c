#include "support.h"

#include <ftw.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct Block {
    struct Block *next;
    double values[];
} Block;

static Block *test_blocks;
static Block *run_blocks;
static ph_scope test_scope;
static char scratch[] = "/tmp/phorus-test-XXXXXX";

static void *allocate(Block **list, size_t bytes)
{
    Block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        abort();
    block->next = *list;
    *list = block;
    return block->values;
}

static void free_blocks(Block **list)
{
    for (Block *next = NULL; *list; *list = next) {
        next = (*list)->next;
        free(*list);
    }
}

Grid grid_new(int64_t width, int64_t height, int64_t bands)
{
    return (Grid){width, height, bands,
                  allocate(&test_blocks, (size_t)(width * height * bands) * sizeof(double))};
}

int64_t grid_size(Grid grid)
{
    return grid.width * grid.height * grid.bands;
}

Grid grid_of(ph_image image)
{
    Grid grid = grid_new(ph_width(image), ph_height(image), ph_bands(image));
    if (ph_to_memory(ph_cast(image, PH_F64), grid.values, (size_t)grid_size(grid) * sizeof(double)))
        ck_abort_msg("%s", ph_error());
    return grid;
}

/* By C's own conversions, so that an input does not depend on ph_cast. */
ph_image image_of(Grid grid, ph_type type)
{
    void *pixels = grid_new(grid.width, grid.height, grid.bands).values;
    uint8_t *valid = allocate(&test_blocks, (size_t)grid_size(grid));
    bool masked = false;
    for (int64_t i = 0; i < grid_size(grid); i++) {
        double value = grid.values[i];
        valid[i] = (uint8_t)!isnan(value);
        if (type == PH_F32) {
            ((float *)pixels)[i] = (float)value;
        } else if (type == PH_F64) {
            ((double *)pixels)[i] = value;
        } else {
            int64_t whole = valid[i] ? (int64_t)value : 99;
            memcpy((char *)pixels + (size_t)i * ph_type_size(type), &whole, ph_type_size(type));
            masked = masked || !valid[i];
        }
    }
    ph_memory_options options = {.size = sizeof options, .lend = getenv("TEST_LEND") != NULL};
    ph_image image = ph_from_memory_with(pixels, grid.width, grid.height, grid.bands, type, &options);
    return masked ? ph_mask(image, ph_from_memory(valid, grid.width, grid.height, grid.bands, PH_U8)) : image;
}

double random_next(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

Grid grid_random(int64_t width, int64_t height, int64_t bands, ph_type type, double nodata, uint64_t seed)
{
    /* The 64-bit ranges stop where no product can wrap. */
    static const double ranges[][2] = {
        [PH_U8] = {0, 255},         [PH_I8] = {-128, 127},      [PH_U16] = {0, 65535},
        [PH_I16] = {-32768, 32767}, [PH_U32] = {0, UINT32_MAX}, [PH_I32] = {INT32_MIN, INT32_MAX},
        [PH_U64] = {0, 2e9},        [PH_I64] = {-2e9, 2e9},     [PH_F32] = {-300, 300},
        [PH_F64] = {-7e4, 7e4}};
    const double *range = ranges[type];
    Grid grid = grid_new(width, height, bands);
    for (int64_t i = 0; i < grid_size(grid); i++) {
        double kind = random_next(&seed);
        double value = range[0] + random_next(&seed) * (range[1] - range[0]);
        if (kind < 0.04)
            value = range[kind < 0.02];
        else if (kind < 0.25) /* small ones give zeros, ties and halves */
            value = fmax(floor(random_next(&seed) * 12 - 4) / 2, range[0]);
        value = type == PH_F64 ? value : type == PH_F32 ? (float)value : floor(value);
        grid.values[i] = random_next(&seed) < nodata ? NAN : value;
    }
    return grid;
}

void assert_close(Grid actual, Grid expected, double absolute, double relative, const char *what)
{
    ck_assert_msg(actual.width == expected.width && actual.height == expected.height &&
                      actual.bands == expected.bands,
                  "%s: is %ld x %ld x %ld, not %ld x %ld x %ld", what, actual.width, actual.height,
                  actual.bands, expected.width, expected.height, expected.bands);
    for (int64_t i = 0; i < grid_size(actual); i++) {
        double got = actual.values[i];
        double wanted = expected.values[i];
        bool close = isfinite(wanted) ? fabs(got - wanted) <= absolute + relative * fabs(wanted)
                                      : got == wanted || (isnan(got) && isnan(wanted));
        if (!close)
            ck_abort_msg("%s: (%ld, %ld) of band %ld in %ld x %ld is %.17g, not %.17g", what,
                         i % actual.width, i / actual.width % actual.height, i / actual.width / actual.height,
                         actual.width, actual.height, got, wanted);
    }
}

void assert_same_bits(ph_image a, ph_image b)
{
    assert_close(grid_of(a), grid_of(b), 0, 0, "same bits");
    ck_assert_int_eq(ph_type_of(a), ph_type_of(b));
}

void assert_error(const char *text, const char *part)
{
    ck_assert_msg(text && strstr(text, part), "expected an error with \"%s\", got: %s", part,
                  text ? text : "none");
}

static const char *joined(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = allocate(&run_blocks, size);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

long peak_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

const char *scratch_path(const char *name)
{
    return joined(scratch, name);
}

const char *data_path(const char *name)
{
    const char *folder = getenv("PHORUS_TEST_DATA");
    return folder && access(folder, R_OK) == 0 ? joined(folder, name) : NULL;
}

static void begin_test(void)
{
    test_scope = ph_scope_begin();
}

static void end_test(void)
{
    ph_scope_end(test_scope);
    free_blocks(&test_blocks);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

int run_tests(const char *name, void (*add_tests)(TCase *tests))
{
    if (ph_init(NULL, NULL)) {
        const char *cause = ph_error();
        bool lacking = (strstr(cause, "no GPU to use") && !getenv("PHORUS_TEST_NEEDS_GPU")) ||
                       strstr(cause, "processor lacks");
        printf("%s: %s\n", lacking ? "SKIPPED" : "FAILED", cause);
        ph_finalize();
        return lacking ? EXIT_SKIPPED : EXIT_FAILURE;
    }
    if (!mkdtemp(scratch))
        return EXIT_FAILURE;
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, begin_test, end_test);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* MPI and CUDA do not survive a fork */
    srunner_run_all(runner, CK_ENV);
    bool failed = srunner_ntests_failed(runner) || !srunner_ntests_run(runner);
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free_blocks(&run_blocks);
    return ph_finalize() || failed;
}
