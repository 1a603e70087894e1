/* Loading a shared object from memory, so that no file system needs to allow execution. */
#ifndef HWI_MODULE_OBJECT_H
#define HWI_MODULE_OBJECT_H

#include "backend/module.h"
#include "backend/module_bytes.h"

/* Whether the bytes are a 64-bit ELF shared object with all that its headers describe. */
bool hwi_object_is_whole(hwi_bytes object);

/* Load an object that defines `hw_generated`, for hwi_module_unload. Local. */
hw_status hwi_object_load(hwi_bytes object, hwi_module **module);

#endif
