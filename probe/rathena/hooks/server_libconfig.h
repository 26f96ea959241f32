// How the shared code calls the server's copy of libconfig.

#ifndef MAPLENS_SERVER_LIBCONFIG_H
#define MAPLENS_SERVER_LIBCONFIG_H

#define LIBCONFIG(function) config_##function

#endif
