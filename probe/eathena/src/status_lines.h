// What `@maplens` tells a game master.

#ifndef MAPLENS_STATUS_LINES_H
#define MAPLENS_STATUS_LINES_H

void tell_status(int connection);

#endif
