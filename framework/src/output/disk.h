/* Files as bytes. All local; each failure names the file and the system's reason. */
#ifndef HWI_OUTPUT_DISK_H
#define HWI_OUTPUT_DISK_H

#include "core/core.h"

typedef struct {
    const char *path; /* Not owned. */
    int descriptor;   /* -1 while closed. */
    bool locks;       /* See hwi_file_share. */
} hwi_file;

/* `flags` are those of open(). */
hw_status hwi_file_open(const char *path, int flags, hwi_file *file);

/* A network file system may report a failed write only here. Does nothing to a closed file. */
hw_status hwi_file_close(hwi_file *file);

/* Say that other nodes write to the file too. An NFS client caches whole pages, and writes them back whole, unless each
 * access takes a lock, as MPI-IO's do. */
void hwi_file_share(hwi_file *file);

hw_status hwi_file_write(hwi_file file, hw_index offset, const void *data, hw_index bytes);
hw_status hwi_file_read(hwi_file file, hw_index offset, void *data, hw_index bytes);
hw_status hwi_file_flush(hwi_file file);
hw_status hwi_file_truncate(hwi_file file, hw_index bytes);

/* Start writing to the disk without waiting for it, so that little is left for the flush. */
void hwi_file_start_flush(hwi_file file);

/* The bytes that are free on the file's disk; infinity if it does not say. */
double hwi_file_free_space(hwi_file file);

/* By when they were last written. */
bool hwi_file_is_older(hwi_file file, hwi_file other);

/* Whether the path is the file's only name, and not a symbolic link. */
bool hwi_file_has_one_name(hwi_file file);

/* Take the disk space for the first `bytes`, where the file system can. */
hw_status hwi_file_reserve(hwi_file file, hw_index bytes);

bool hwi_path_exists(const char *path);
hw_status hwi_path_rename(const char *from, const char *to);

/* A file that is not there is no failure. */
hw_status hwi_path_remove(const char *path);

/* Flush the directory that holds `path`, so that renames and removals there survive a power cut. */
hw_status hwi_path_flush_directory(const char *path);

/* Make an NFS client forget which files it has found in the directory that holds `path`. */
void hwi_path_refresh_directory(const char *path);

/* Hold the file `path` as the lock on `output`. The kernel lets go of it when the process ends, however it ends. */
hw_status hwi_lock_take(const char *path, const char *output, hwi_file *lock);
void hwi_lock_release(hwi_file *lock);

#endif
