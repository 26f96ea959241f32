// @maplens, which tells a game master whether recording is healthy.

#ifndef MAPLENS_COMMAND_H
#define MAPLENS_COMMAND_H

void command_install(void);

#endif
