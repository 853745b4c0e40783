/* The size of OpenMP's teams. It ends the threads that a smaller team leaves over, and must start them again
 * for the next larger one, which takes far longer than most parallel work. So a team is one thread or all of
 * them, and those that are not wanted stay idle. */
#ifndef CPU_TEAM_H
#define CPU_TEAM_H

#include <stdint.h>

void team_start(int64_t threads);
int team_for(int64_t wanted);
int64_t team_size(void); /* of a whole team */

#endif
