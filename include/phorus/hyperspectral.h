/* Hyperspectral analysis. A cube is an image with a band for each wavelength.
 *
 * A pixel takes part only if all its bands are valid and finite, and not all are 0. The others are never
 * chosen, and are nodata in every result. */
#ifndef PHORUS_HYPERSPECTRAL_H
#define PHORUS_HYPERSPECTRAL_H

#include <phorus/spectra.h>

/* ATDCA (Ren and Chang, 2003). The first target is the longest spectrum, and each next one has the longest
 * part orthogonal to those before it. That length is its score. Ties go to the first pixel in row order.
 * Fails if the cube's rank is below `count`. */
PH_API ph_spectra *ph_atdca(ph_image cube, int64_t count);

/* HySime (Bioucas-Dias and Nascimento, 2008): the number of dimensions in which the signal exceeds the noise.
 * That is often more than the number of materials. -1 on failure. */
PH_API int64_t ph_hysime(ph_image cube);

typedef struct ph_amee_options {
    size_t size;
    int64_t count;      /* of endmembers to seek; HySime's by default */
    int64_t radius;     /* of the square window; 1 by default */
    int64_t iterations; /* 5 by default */
    double share;       /* of the pixels, by falling MEI, that are candidates; 0.3 by default */
    bool use_angle;     /* take the angle below, even if it is 0 */
    double angle;       /* candidates within it of a seed are averaged; 0.1 radians by default */
    ph_image *mei;      /* if not NULL, gets the MEI image */
} ph_amee_options;

/* AMEE (Plaza et al., 2002). There may be fewer endmembers than were sought, and a uniform cube has none,
 * which is a failure. A position is that of the endmember's seed, and its score the MEI there. */
PH_API ph_spectra *ph_amee(ph_image cube);
PH_API ph_spectra *ph_amee_with(ph_image cube, const ph_amee_options *options);

/* AMEE's morphology alone: the morphological eccentricity index, as f32 radians. Of the options, only the
 * radius and the iterations apply. */
PH_API ph_image ph_mei(ph_image cube);
PH_API ph_image ph_mei_with(ph_image cube, const ph_amee_options *options);

/* VCA (Nascimento and Bioucas-Dias, 2005), with fixed directions in place of random ones. The endmembers are
 * pixels, less their noise outside the signal's subspace. They have no score. A `count` of 0 is HySime's. */
PH_API ph_spectra *ph_vca(ph_image cube, int64_t count);

typedef enum ph_unmix_method {
    PH_UNMIX_FULLY_CONSTRAINED = 0, /* abundances are at least 0, and sum to 1 */
    PH_UNMIX_NON_NEGATIVE = 1,
    PH_UNMIX_UNCONSTRAINED = 2
} ph_unmix_method;

typedef struct ph_unmix_options {
    size_t size;
    ph_unmix_method method;
    ph_image *residual; /* if not NULL, gets each pixel's root mean square error, in the cube's units */
} ph_unmix_options;

/* Least-squares abundances: an f32 band for each endmember. Fails if one is a mixture of the others. The
 * constrained methods take up to 128. */
PH_API ph_image ph_unmix(ph_image cube, const ph_spectra *endmembers);
PH_API ph_image ph_unmix_with(ph_image cube, const ph_spectra *endmembers, const ph_unmix_options *options);

/* How many times as long the cube's spectra are as these, by root mean square. Far from 1, the two are
 * probably in different units. NaN on failure. */
PH_API double ph_scale_against_spectra(ph_image cube, const ph_spectra *spectra);

/* Orthogonal subspace projection: an i32 band that holds the number, from 0, of the target with the largest
 * response once the others are projected out. The responses are the unconstrained abundances. */
PH_API ph_image ph_classify_osp(ph_image cube, const ph_spectra *targets);

/* Detectors. Each gives an f32 band for each target, and the background is the whole cube.
 * The angle is in radians. The matched filter is 0 at the cube's mean and 1 at the target. ACE, the adaptive
 * coherence estimator, is a squared cosine from 0 to 1. */
PH_API ph_image ph_spectral_angle(ph_image cube, const ph_spectra *targets);
PH_API ph_image ph_matched_filter(ph_image cube, const ph_spectra *targets);
PH_API ph_image ph_ace(ph_image cube, const ph_spectra *targets);

/* RX (Reed and Yu, 1990): one f32 band of squared Mahalanobis distances from the cube's mean. */
PH_API ph_image ph_rx(ph_image cube);

/* Only the library makes these, so fields may be appended. */
typedef struct ph_pca {
    ph_spectra *components; /* unit vectors by falling variance; the largest weight of each is positive */
    ph_spectra *mean;       /* one spectrum */
    double *variances;      /* of each component, divided by the count of pixels */
    double total_variance;  /* of all bands */
} ph_pca;

/* The first `count` principal components, or one for each band if that is 0. NULL on failure. A cube of over
 * 1024 bands that has fewer pixels than bands goes through ph_svd, and has a component for each pixel. */
PH_API ph_pca *ph_fit_pca(ph_image cube, int64_t count);

/* The same through ph_svd, for a matrix with a sample in each row and any number of features. `scores`,
 * unless NULL, gets a row for each sample, with a column for each component. */
PH_API ph_pca *ph_fit_pca_rows(ph_image matrix, int64_t count, ph_image *scores);
PH_API void ph_pca_free(ph_pca *pca);

/* A band for each component, and back again. These read only the components and the mean, so a struct of your
 * own with those two will do. The inverse takes the scores of any number of leading components. Both give
 * f32, or f64 if f32 cannot hold their input. */
PH_API ph_image ph_pca_transform(ph_image cube, const ph_pca *pca);
PH_API ph_image ph_pca_inverse(ph_image scores, const ph_pca *pca);

#endif
