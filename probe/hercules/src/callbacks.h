// Hercules has no tick for each map. These wrappers time the callbacks in which it works for one.

#ifndef MAPLENS_CALLBACKS_H
#define MAPLENS_CALLBACKS_H

void callbacks_install(void);

#endif
