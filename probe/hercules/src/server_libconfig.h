// How the shared code calls the server's copy of libconfig.

#ifndef MAPLENS_SERVER_LIBCONFIG_H
#define MAPLENS_SERVER_LIBCONFIG_H

#include "hercules_api.h"

#define LIBCONFIG(function) libconfig->function

#endif
