/* A map: smooths, but not across edges. */
PH_WINDOW(f32, image, RADIUS);
PH_OUTPUT(f32, smooth, PH_AS_INPUT);
PH_PARAMETER_TYPE(Bilateral);

PH_EACH_SAMPLE(at)
{
    f32 centre = PH_READ(at, image, at.band);
    f32 per_contrast = 1 / PH_PARAMETERS(at)->contrast;
    f32 sum = 0;
    f32 weights = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            f32 value = PH_NEAR(at, image, dx, dy, at.band);
            f32 step = (value - centre) * per_contrast;
            f32 weight = 1 / (1 + step * step);
            sum += weight * value;
            weights += weight;
        }
    PH_WRITE(at, smooth, at.band, sum / weights);
}
