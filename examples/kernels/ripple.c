/* A gather: reads at computed positions. The program gives the reach, so each rank needs only that halo. */
PH_WINDOW(f32, image, PH_GIVEN);
PH_OUTPUT(f32, rippled, PH_AS_INPUT);

static int wave(int position, int height)
{
    return (int)rint(height * sin(position / 9.0));
}

PH_EACH_PIXEL(at)
{
    int x = at.x + wave(at.y, PH_RADIUS(at, image));
    int y = at.y + wave(at.x, PH_RADIUS(at, image));
    for (int band = 0; band < PH_BANDS(at, image); band++)
        PH_WRITE(at, rippled, band, PH_AT(at, image, x, y, band));
}
