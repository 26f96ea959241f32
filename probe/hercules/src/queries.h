// Times each query, and names it by its SQL without the literals.

#ifndef MAPLENS_QUERIES_H
#define MAPLENS_QUERIES_H

void queries_install(void);

#endif
