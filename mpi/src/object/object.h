/* Handles. A handle is a table index and a generation, never an address, so that a freed or garbage handle is
 * recognised without being dereferenced. The ABI's predefined handles are indices of the same table. */
#ifndef HWM_OBJECT_OBJECT_H
#define HWM_OBJECT_OBJECT_H

#include "util/base.h"

typedef enum hwm_kind {
    HWM_KIND_NONE, /* free, in a pool */
    HWM_KIND_COMM,
    HWM_KIND_GROUP,
    HWM_KIND_DATATYPE,
    HWM_KIND_OP,
    HWM_KIND_INFO,
    HWM_KIND_ERRHANDLER,
    HWM_KIND_WIN,
    HWM_KIND_REQUEST,
    HWM_KIND_MESSAGE,
    HWM_KIND_FILE,
    HWM_KIND_SESSION,
    HWM_KINDS,
} hwm_kind;

/** The first member of everything that has a handle. The reference count is the owner's to manage. */
typedef struct hwm_object {
    void *handle; /* converts to MPI_Comm and the like without a cast; NULL while there is none */
    hwm_kind kind;
    int references;
} hwm_object;

/** Indices below this one are the predefined handles. */
enum { HWM_FIRST_USER_HANDLE = 4096 };

typedef struct hwm_handle_table {
    hwm_object **objects;
    uint32_t length;
} hwm_handle_table;

extern HWM_HIDDEN hwm_handle_table hwm_handles;

/** Make `object` what a predefined handle such as MPI_INT stands for. Works before MPI_Init and in constructors. */
void hwm_object_predefine(hwm_object *object, hwm_kind kind, void *handle);

/** Give `object` a new handle, and return it. */
void *hwm_object_publish(hwm_object *object, hwm_kind kind);

/** Unless NULL, is told the index of every handle that is published. */
extern HWM_HIDDEN void (*hwm_on_publish)(uint32_t index);

/** Give a published object a new handle in its old place in the table, which is how pools reuse objects. */
HWM_INLINE void hwm_object_renew(hwm_object *object, hwm_kind kind)
{
    object->handle = (void *)((uintptr_t)object->handle + ((uintptr_t)1 << 32));
    object->kind = kind;
}

/** Invalidate the object's handle, if it has one. The object may live on, but must be retired before it is freed. */
void hwm_object_retire(hwm_object *object);

/** The object of this kind behind `handle`, or NULL: for null, freed and garbage handles alike. */
HWM_INLINE void *hwm_object_find(const void *handle, hwm_kind kind)
{
    uint32_t index = (uint32_t)(uintptr_t)handle;
    if (HWM_UNLIKELY(index >= hwm_handles.length)) return NULL;
    hwm_object *object = hwm_handles.objects[index];
    return HWM_LIKELY(object && object->handle == handle && object->kind == kind) ? object : NULL;
}

static inline bool hwm_object_is_predefined(const hwm_object *object)
{
    return object->handle && (uintptr_t)object->handle < HWM_FIRST_USER_HANDLE;
}

/** The integer form of any handle, and its inverse. Predefined and null handles keep their values. */
int hwm_handle_to_int(const void *handle);
void *hwm_handle_from_int(int value);

#endif
