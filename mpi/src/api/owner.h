/* One view of everything that has attributes or an error handler, so that each such call has one body. */
#ifndef HWM_API_OWNER_H
#define HWM_API_OWNER_H

#include "api/call.h"
#include "object/attribute.h"
#include "object/errhandler.h"

/** Use the members only while `call` is valid. */
typedef struct hwm_owner {
    hwm_call call;
    hwm_object *object;
    hwm_attribute **attributes;  /* NULL for a file */
    hwm_errhandler **errhandler; /* NULL for a datatype */
} hwm_owner;

/** Begin a call on a communicator, datatype or window. */
hwm_owner hwm_enter_owner(hwm_site site, void *handle, hwm_kind kind);

/** Begin a call on a file, or on MPI_FILE_NULL, which holds the handler that new files get. */
hwm_owner hwm_enter_file(hwm_site site, MPI_File file);

/** If `key` is predefined for this kind of owner, store its value and return true. */
bool hwm_predefined_attribute(const hwm_object *owner, int key, void **value);

#endif
