// Samples the pass that Hercules makes each second over every mob of the world.

#ifndef MAPLENS_LAZY_AI_H
#define MAPLENS_LAZY_AI_H

void lazy_ai_install(void);

#endif
