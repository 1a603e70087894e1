/* Values that users cache on communicators, datatypes and windows. An owner keeps one `hwm_attribute *`, initially
 * NULL. The functions that return an int run users' callbacks and return an MPI error code. */
#ifndef HWM_OBJECT_ATTRIBUTE_H
#define HWM_OBJECT_ATTRIBUTE_H

#include "object/object.h"

typedef struct hwm_attribute hwm_attribute;
typedef struct hwm_keyval hwm_keyval;

/* The callbacks of all three kinds of owner differ only in the handle's pointer type. */
typedef int hwm_attribute_copier(void *owner, int key, void *state, void *value, void *copy, int *keep);
typedef int hwm_attribute_deleter(void *owner, int key, void *value, void *state);

/** Give a duplicate, whose list `to` is empty, what the copy callbacks choose. `owner` is the original's handle.
 *  After a failure `to` holds what was copied until then: discard it. */
int hwm_attributes_copy(hwm_attribute **to, const hwm_attribute *from, void *owner);

/** Delete every attribute, newest first, while the handle `owner` is still valid. A callback that fails stops it and
 *  leaves the rest in place. MPI_Finalize does this first of all, to MPI_COMM_SELF and then MPI_COMM_WORLD. */
int hwm_attributes_clear(hwm_attribute **list, void *owner);

/** The same for an owner that goes away regardless: failures of callbacks are ignored. */
void hwm_attributes_discard(hwm_attribute **list, void *owner);

int hwm_attribute_set(hwm_attribute **list, void *owner, hwm_keyval *keyval, void *value);
int hwm_attribute_delete(hwm_attribute **list, void *owner, hwm_keyval *keyval);
bool hwm_attribute_get(const hwm_attribute *list, const hwm_keyval *keyval, void **value);

/** A new key for owners of one kind. The callbacks may be the ABI's predefined ones. */
int hwm_keyval_create(hwm_kind kind, hwm_attribute_copier *copier, hwm_attribute_deleter *deleter, void *state);

/** NULL unless `key` is in use for owners of this kind. */
hwm_keyval *hwm_keyval_find(int key, hwm_kind kind);

/** Free the key. It lasts until its attributes have gone, and until then this may be repeated: libraries free a key
 *  from its own delete callback, which runs once for each owner. */
void hwm_keyval_free(hwm_keyval *keyval);

#endif
