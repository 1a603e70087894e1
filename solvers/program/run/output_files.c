#include "program/run/output_files.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <sys/stat.h>

char *output_file_path(const char *output, output_file which)
{
    static const char *const endings[OUTPUT_FILES] = {"", ".part", ".checkpoint", ".new", ".lock"};
    struct stat kind;
    char *target = lstat(output, &kind) == 0 && S_ISLNK(kind.st_mode) ? realpath(output, NULL) : NULL;
    char *path = allocate_text("%s%s", target ? target : output, endings[which]);
    free(target);
    return path;
}
