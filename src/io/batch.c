#include "io/batch.h"

#include "io/encode.h"
#include "io/output_parts.h"

#include <string.h>

static bool share_folder(const Output *a, const Output *b)
{
    return a->folder_id.device == b->folder_id.device && a->folder_id.inode == b->folder_id.inode;
}

/* NULL unless it is ENVI. */
static char *header_stem(const Destination *destination, const Output *output)
{
    Fault ignored;
    GDALDriverH driver = encode_driver(destination, (Shape){1, 1, 1, PH_U8}, &ignored);
    bool envi = driver && EQUAL(GDALGetDriverShortName(driver), "ENVI");
    return envi ? string_copy(CPLGetBasename(output->name)) : NULL;
}

bool batch_plan(Destination *destinations, int64_t count, Fault *fault)
{
    Output **outputs = NEW(Output *, count);
    char **stems = NEW(char *, count);
    gdal_enter();
    for (int64_t i = 0; i < count; i++) {
        outputs[i] = output_at(destinations[i].path);
        stems[i] = count > 1 ? header_stem(&destinations[i], outputs[i]) : NULL;
    }
    gdal_leave();
    bool ok = true;
    for (int64_t i = 0; ok && i < count; i++)
        for (int64_t k = 0; ok && k < count; k++) {
            if (k == i || !share_folder(outputs[i], outputs[k]))
                continue;
            ok = strcmp(outputs[i]->name, outputs[k]->name) != 0 ||
                 FAIL(fault, "%s is named for two images", destinations[k].path);
            /* a.hdr goes to the first of a.bsq and a.img, but a.bsq.hdr always describes a.bsq. */
            if (stems[i] && stems[k] &&
                ((k < i && strcmp(stems[i], stems[k]) == 0) || strcmp(stems[i], outputs[k]->name) == 0))
                destinations[i].long_header = true;
        }
    for (int64_t i = 0; i < count; i++) {
        output_free(outputs[i]);
        free(stems[i]);
    }
    free((void *)outputs);
    free((void *)stems);
    return ok;
}

static bool make_way(Output *output, const Output *other, Fault *fault)
{
    for (char **file = other->files; *file; file++) {
        if (CSLFindStringCaseSensitive(output->files, *file) >= 0)
            return FAIL(fault, "%s and %s would both write %s; name them differently", output->name,
                        other->name, *file);
        for (int at = CSLCount(output->stale) - 1; at >= 0; at--)
            if (strcmp(CPLGetFilename(output->stale[at]), *file) == 0)
                output->stale = CSLRemoveStrings(output->stale, at, 1, NULL);
    }
    return true;
}

bool batch_reconcile(Output *const *outputs, int64_t count, Fault *fault)
{
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = 0; k < count; k++)
            if (k != i && share_folder(outputs[i], outputs[k]) && !make_way(outputs[i], outputs[k], fault))
                return false;
    return true;
}
