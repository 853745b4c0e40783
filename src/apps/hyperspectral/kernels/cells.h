/* Pixels are dealt to a square of cells, so that no two near ones share a cell. */
enum { CELLS_A_SIDE = 128, CELLS = CELLS_A_SIDE * CELLS_A_SIDE };
