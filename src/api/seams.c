#include "api/seams.h"

#include "core/pages.h"
#include "core/routines/components.h"
#include "lazy/evaluate.h"

#include <string.h>

/* A label that reaches a seam. They are listed in the order of their first pixels, and each leads to an
 * earlier one of its region, or to itself. */
typedef struct {
    int64_t leads_to;
    uint32_t label;
} SeamLabel;

/* 32 labels: which of them are members, and how many members are before them. */
typedef struct {
    int64_t members_before;
    uint32_t present;
} LabelSet;

typedef struct {
    const View *seams;
    int64_t width, granules; /* of a band */
    int64_t slant;           /* by how many columns pixels that touch may differ */
    SeamLabel *members;
    int64_t *first_member; /* by granule, over all bands */
    LabelSet *sets[2];     /* of even and odd granules */
} Joining;

static const uint32_t *seam_row(const Joining *joining, int64_t granule, int last)
{
    return (const uint32_t *)view_row(joining->seams, granule / joining->granules,
                                      2 * (granule % joining->granules) + last);
}

static uint32_t labels_in(const Joining *joining, int64_t granule)
{
    return seam_row(joining, granule, 0)[joining->width];
}

static void list_members(const Joining *joining, int64_t granule)
{
    LabelSet *sets = joining->sets[granule % 2];
    int64_t count = labels_in(joining, granule) / 32 + 1;
    memset(sets, 0, (size_t)count * sizeof *sets);
    for (int last = 0; last < 2; last++) {
        const uint32_t *row = seam_row(joining, granule, last);
        bool is_image_edge = granule % joining->granules == (last ? joining->granules - 1 : 0);
        for (int64_t x = 0; !is_image_edge && x < joining->width; x++)
            if (x == 0 || row[x] != row[x - 1])
                sets[row[x] / 32].present |= 1U << row[x] % 32;
    }
    sets->present &= ~1U;
    int64_t next = joining->first_member[granule];
    for (int64_t i = 0; i < count; i++) {
        sets[i].members_before = next;
        for (uint32_t left = sets[i].present; left; left &= left - 1, next++)
            joining->members[next] = (SeamLabel){next, (uint32_t)(32 * i + __builtin_ctz(left))};
    }
    joining->first_member[granule + 1] = next;
}

static int64_t first_of_region(const Joining *joining, int64_t granule, uint32_t label)
{
    const LabelSet *set = &joining->sets[granule % 2][label / 32];
    SeamLabel *members = joining->members;
    int64_t at = set->members_before + __builtin_popcount(set->present & ((1U << label % 32) - 1));
    while (members[at].leads_to != at)
        at = members[at].leads_to = members[members[at].leads_to].leads_to;
    return at;
}

static void join_to_granule_above(const Joining *joining, int64_t granule)
{
    const uint32_t *above = seam_row(joining, granule - 1, 1);
    const uint32_t *below = seam_row(joining, granule, 0);
    uint32_t latest_above = 0;
    uint32_t latest_below = 0;
    for (int64_t x = 0; x < joining->width; x++) {
        /* Pixels side by side have the same label or 0, so `|` picks it. */
        int64_t left = max64(x - joining->slant, 0);
        uint32_t upper = above[x] | above[left];
        uint32_t lower = below[x] | below[left];
        if (!((upper != 0) & (lower != 0) & ((upper != latest_above) | (lower != latest_below))))
            continue;
        int64_t a = first_of_region(joining, granule - 1, latest_above = upper);
        int64_t b = first_of_region(joining, granule, latest_below = lower);
        joining->members[max64(a, b)].leads_to = min64(a, b);
    }
}

static int64_t joined_labels_in(const Joining *joining, int64_t granule)
{
    int64_t count = 0;
    for (int64_t i = joining->first_member[granule]; i < joining->first_member[granule + 1]; i++)
        count += joining->members[i].leads_to != i;
    return count;
}

/* Each member's `leads_to` becomes its region's number. */
static void number_band(const Joining *joining, int64_t band, const View *table)
{
    uint64_t numbers = 0;
    for (int64_t row = 0; row < joining->granules; row++) {
        int64_t granule = band * joining->granules + row;
        Renumbering *head = (Renumbering *)view_row(table, band, row);
        JoinedLabel *joined = (JoinedLabel *)(head + 1);
        *head = (Renumbering){numbers, labels_in(joining, granule), 0};
        for (int64_t i = joining->first_member[granule]; i < joining->first_member[granule + 1]; i++) {
            SeamLabel *member = &joining->members[i];
            bool is_first = member->leads_to == i;
            member->leads_to = is_first ? (int64_t)numbers + member->label - head->joined
                                        : joining->members[member->leads_to].leads_to;
            if (!is_first)
                joined[head->joined++] = (JoinedLabel){member->label, (uint64_t)member->leads_to};
        }
        numbers += head->labels - head->joined;
    }
}

static Node *renumber(const Joining *joining, int64_t bands, Fault *fault)
{
    int64_t most_joined = 0;
    for (int64_t granule = 0; granule < bands * joining->granules; granule++) {
        list_members(joining, granule);
        if (granule % joining->granules)
            join_to_granule_above(joining, granule);
    }
    for (int64_t granule = 0; granule < bands * joining->granules; granule++)
        most_joined = max64(most_joined, joined_labels_in(joining, granule));
    int64_t bytes = (int64_t)sizeof(Renumbering) + most_joined * (int64_t)sizeof(JoinedLabel);
    View table;
    Node *node = stored_at_driver((Shape){bytes / 8, joining->granules, bands, PH_U64}, &table, fault);
    for (int64_t band = 0; node && band < bands; band++)
        number_band(joining, band, &table);
    return node;
}

Node *join_seams(const View *seams, int connectivity, int64_t *most_labels, Fault *fault)
{
    Joining joining = {.seams = seams,
                       .width = seams->shape.width - 1,
                       .granules = seams->shape.height / 2,
                       .slant = connectivity == 8};
    int64_t granules = joining.granules * seams->shape.bands;
    int64_t members = 0;
    *most_labels = 0;
    for (int64_t granule = 0; granule < granules; granule++) {
        *most_labels = max64(*most_labels, labels_in(&joining, granule));
        members += min64(labels_in(&joining, granule), joining.width + 1);
    }
    int64_t sets = *most_labels / 32 + 1;
    joining.members =
        pages_allocate((size_t)members * sizeof(SeamLabel) + 2 * (size_t)sets * sizeof(LabelSet) +
                           (size_t)(granules + 1) * sizeof(int64_t),
                       fault);
    if (!joining.members)
        return NULL;
    joining.sets[0] = (LabelSet *)(joining.members + members);
    joining.sets[1] = joining.sets[0] + sets;
    joining.first_member = (int64_t *)(joining.sets[1] + sets);
    joining.first_member[0] = 0;
    Node *table = renumber(&joining, seams->shape.bands, fault);
    pages_release(joining.members);
    return table;
}
