// Names the server's build and scripts, so that `maplens compare` can tell what a patch changed.

#ifndef MAPLENS_CONTENT_H
#define MAPLENS_CONTENT_H

// The source revision and a checksum of the loaded script files, such as "410b9738-5e1c07aa".
const char *content_version(void);

void content_file_loaded(const char *path);
void content_file_dropped(const char *path);
void content_drop_all_files(void);

// Reports a new version if a script file was loaded or dropped since the last call.
void content_update(void);

#endif
