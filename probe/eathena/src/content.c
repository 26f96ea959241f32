#include "content.h"

#include "recording.h"
#include "server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct script_file {
    struct script_file *next;
    uint32_t path_hash;
    uint32_t checksum;
};

static struct script_file *script_files;
static bool files_have_changed;
static char version_text[32];

static uint32_t checksum_of(const char *path) {
    static unsigned char chunk[65536];
    uint32_t checksum = 0;
    FILE *file = fopen(path, "rb");
    if (file != NULL) {
        for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
            checksum = checksum * 31 + server_crc32(chunk, size);
        }
        fclose(file);
    }
    return checksum;
}

static void drop_file(struct script_file **link) {
    struct script_file *file = *link;
    *link = file->next;
    free(file);
    files_have_changed = true;
}

void content_file_dropped(const char *path) {
    uint32_t path_hash = server_crc32(path, strlen(path));
    for (struct script_file **link = &script_files; *link != NULL; link = &(*link)->next) {
        if ((*link)->path_hash == path_hash) {
            drop_file(link);
            return;
        }
    }
}

void content_drop_all_files(void) {
    while (script_files != NULL) {
        drop_file(&script_files);
    }
}

void content_file_loaded(const char *path) {
    content_file_dropped(path);
    struct script_file *file = (struct script_file *)malloc(sizeof *file);
    if (file != NULL) {
        file->next = script_files;
        file->path_hash = server_crc32(path, strlen(path));
        file->checksum = checksum_of(path);
        script_files = file;
        files_have_changed = true;
    }
}

const char *content_version(void) {
    return version_text;
}

void content_update(void) {
    if (!files_have_changed) {
        return;
    }
    files_have_changed = false;
    // A sum, so that reloading one file, which moves it in the list, changes nothing.
    uint32_t sum = 0;
    for (const struct script_file *file = script_files; file != NULL; file = file->next) {
        sum += file->checksum;
    }
    snprintf(version_text, sizeof version_text, "%.8s-%08x", server_revision(), sum);
    maplens_set_content_version(probe, version_text);
}
