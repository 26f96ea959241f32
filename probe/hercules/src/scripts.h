// Times each run of a script, and names it by its NPC, its label and its file.

#ifndef MAPLENS_SCRIPTS_H
#define MAPLENS_SCRIPTS_H

void scripts_install(void);

#endif
