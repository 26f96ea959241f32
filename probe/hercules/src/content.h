// Names the server's build and scripts, so that `maplens compare` can tell what a patch changed.

#ifndef MAPLENS_CONTENT_H
#define MAPLENS_CONTENT_H

// The source revision and a checksum of the loaded script files, such as "410b9738-5e1c07aa".
const char *content_version(void);

// Reports a new version if a script file was loaded or unloaded since the last call.
void content_update(void);

void content_install(void);
void content_final(void);

#endif
