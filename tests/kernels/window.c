/* Several outputs, a helper, a local array, parameters, and reads that try to leave the window. */
typedef struct {
    f64 gain;
    i32 far_x, far_y;
} Settings;

PH_WINDOW(T, image, PH_GIVEN);
PH_INPUT(i16, weight);
PH_OUTPUT(f64, corners, PH_AS_INPUT);
PH_OUTPUT(u8, rounded, 2);
PH_OUTPUT(f32, sometimes, 1);
PH_PARAMETER_TYPE(Settings);

static f64 sample(ph_at at, int corner, int band)
{
    int radius = PH_RADIUS(at, image);
    return PH_NEAR(at, image, corner % 2 ? radius : -radius, corner / 2 ? radius : -radius, band);
}

PH_EACH_PIXEL(at)
{
    const Settings *settings = PH_PARAMETERS(at);
    for (int band = 0; band < PH_BANDS(at, image); band++) {
        f64 values[4];
        for (int corner = 0; corner < 4; corner++)
            values[corner] = sample(at, corner, band);
        PH_WRITE(at, corners, band, values[0] + 2 * values[1] + 3 * values[2] + 4 * values[3]);
    }
    PH_WRITE(at, rounded, 0, (f32)(settings->gain * PH_AT(at, image, settings->far_x, settings->far_y, 99)));
    PH_WRITE(at, rounded, 1, PH_READ(at, weight, 0));
    PH_WRITE(at, rounded, 2, 1);
    if (at.x > at.y)
        PH_WRITE(at, sometimes, 0, at.x - at.y);
}
