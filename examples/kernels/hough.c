/* A scatter: each edge pixel votes for the lines through it. A column is an angle, and a row a distance. */
PH_INPUT(u8, edges);
PH_SCATTER(u32, votes, PH_ADD);

PH_EACH_PIXEL(at)
{
    if (!PH_READ(at, edges, 0))
        return;
    for (int column = 0; column < PH_WIDTH(at, votes); column++) {
        f64 angle = column * 3.141592653589793 / PH_WIDTH(at, votes);
        int distance = (int)rint(at.x * cos(angle) + at.y * sin(angle));
        PH_EMIT(at, votes, column, distance + PH_HEIGHT(at, votes) / 2, 0, 1);
    }
}
