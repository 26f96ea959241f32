#include "content.h"

#include "hercules_api.h"
#include "recording.h"

#include <stdio.h>

static char version[32];
static bool has_changed;
// The checksum of each loaded script file, by its path.
static struct DBMap *checksums;

ORIGINAL(npc, parsesrcfile);
ORIGINAL(npc, delsrcfile);

static uint32_t checksum_of(const char *path) {
    static unsigned char chunk[65536];
    uint32_t checksum = 0;
    FILE *file = fopen(path, "rb");
    if (file != NULL) {
        for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
            checksum = checksum * 31 + (uint32_t)grfio->crc32(chunk, (unsigned)size);
        }
        fclose(file);
    }
    return checksum;
}

static int on_load_file(const char *path, bool runs_on_init) {
    if (path != NULL) {
        strdb_uiput(checksums, path, checksum_of(path));
        has_changed = true;
    }
    return original_npc_parsesrcfile(path, runs_on_init);
}

static void on_drop_file(const char *path) {
    has_changed = true;
    original_npc_delsrcfile(path);
}

const char *content_version(void) {
    return version;
}

void content_update(void) {
    if (!has_changed) {
        return;
    }
    has_changed = false;
    // A sum, so that reloading one file, which moves it in the list, changes nothing.
    uint32_t sum = 0;
    for (const struct npc_src_list *file = npc->src_files; file != NULL; file = file->next) {
        sum += strdb_uiget(checksums, file->name);
    }
    snprintf(version, sizeof version, "%.8s-%08x", sysinfo->vcsrevision_src(), sum);
    maplens_set_content_version(probe, version);
}

void content_install(void) {
    checksums = strdb_alloc(DB_OPT_DUP_KEY, 0);
    WRAP(npc, parsesrcfile, on_load_file);
    WRAP(npc, delsrcfile, on_drop_file);
}

void content_final(void) {
    db_destroy(checksums);
}
