// Times and names what reaches the server from outside: packets, and the commands in them.

#ifndef MAPLENS_REQUESTS_H
#define MAPLENS_REQUESTS_H

void requests_install(void);

#endif
