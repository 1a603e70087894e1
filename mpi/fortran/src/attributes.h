/* Attributes. C sees one that Fortran has set as a pointer to the integer, and Fortran sees one that C has set as the
 * pointer's value. */
#ifndef HWM_FORTRAN_ATTRIBUTES_H
#define HWM_FORTRAN_ATTRIBUTES_H

#include "base.h"

/** What to store for `value`. It is released when the attribute is deleted, if Fortran made the key. Under other keys
 *  nothing tells of that, so each distinct value stays. */
void *hwm_attribute_create(MPI_Aint value);

/** Ignores what C has stored. */
void hwm_attribute_release(void *stored);

/** What Fortran sees of any attribute, predefined or not. */
MPI_Aint hwm_attribute_value(int keyval, const void *stored);

typedef enum hwm_attribute_width { HWM_DEFAULT_INTEGERS, HWM_ADDRESS_INTEGERS } hwm_attribute_width;

/** The extra state with which the callbacks below call the program's. */
void *hwm_keyval_state(hwm_procedure *copy, hwm_procedure *delete, MPI_Aint extra_state, hwm_attribute_width width);

MPI_Comm_copy_attr_function hwm_MPI_Comm_copy_attr_function;
MPI_Comm_delete_attr_function hwm_MPI_Comm_delete_attr_function;
MPI_Type_copy_attr_function hwm_MPI_Type_copy_attr_function;
MPI_Type_delete_attr_function hwm_MPI_Type_delete_attr_function;
MPI_Win_copy_attr_function hwm_MPI_Win_copy_attr_function;
MPI_Win_delete_attr_function hwm_MPI_Win_delete_attr_function;
#define hwm_MPI_Copy_function hwm_MPI_Comm_copy_attr_function
#define hwm_MPI_Delete_function hwm_MPI_Comm_delete_attr_function

#endif
