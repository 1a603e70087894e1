/* For C that calls Fortran or is called from it. The standard ABI has none of these functions, so they are defined
 * here, and a program that uses them still runs on any other libmpi_abi.so.1. */
#ifndef HWM_ABI_FORTRAN_H
#define HWM_ABI_FORTRAN_H

#include "environment.h"
#include "errors.h"

/* Fortran's default INTEGER, and its TYPE(MPI_Status). */
typedef int MPI_Fint;
typedef MPI_Status MPI_F08_status, MPI_F08_Status;

/* The common block that starts with Fortran's MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE. Without Fortran in the
 * program, its address is null. */
#ifdef __GNUC__
HWM_LINKAGE HWM_VISIBLE MPI_F08_status hwm_ignored_statuses_[2] __attribute__((weak));
#define MPI_F08_STATUS_IGNORE (&hwm_ignored_statuses_[0])
#define MPI_F08_STATUSES_IGNORE (&hwm_ignored_statuses_[1])
#define MPI_F_STATUS_IGNORE ((MPI_Fint *)MPI_F08_STATUS_IGNORE)
#define MPI_F_STATUSES_IGNORE ((MPI_Fint *)MPI_F08_STATUSES_IGNORE)
#define HWM_HEADER_FUNCTION static __inline__ __attribute__((unused))
#else
#define HWM_HEADER_FUNCTION static inline
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define HWM_HANDLE_CONVERSIONS(prefix, handle_type)               \
    HWM_HEADER_FUNCTION MPI_Fint prefix##_c2f(handle_type handle) \
    {                                                             \
        return prefix##_toint(handle);                            \
    }                                                             \
    HWM_HEADER_FUNCTION handle_type prefix##_f2c(MPI_Fint handle) \
    {                                                             \
        return prefix##_fromint(handle);                          \
    }

/* A status is the same eight integers in each language. */
#define HWM_STATUS_CONVERSION(name, from_type, to_type)                                            \
    HWM_HEADER_FUNCTION int name(const from_type *from, to_type *to)                               \
    {                                                                                              \
        int i;                                                                                     \
        if (!from || !to) {                                                                        \
            PMPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_ARG);                                 \
            return MPI_ERR_ARG;                                                                    \
        }                                                                                          \
        for (i = 0; i < MPI_F_STATUS_SIZE; i++) ((MPI_Fint *)to)[i] = ((const MPI_Fint *)from)[i]; \
        return MPI_SUCCESS;                                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* MPI_Comm_c2f, MPI_Comm_f2c and so on for each kind of handle, and the conversions of a status. */
#define HWM_CONVERSIONS(MPI)                                              \
    HWM_HANDLE_CONVERSIONS(MPI##_Comm, MPI_Comm)                          \
    HWM_HANDLE_CONVERSIONS(MPI##_Errhandler, MPI_Errhandler)              \
    HWM_HANDLE_CONVERSIONS(MPI##_File, MPI_File)                          \
    HWM_HANDLE_CONVERSIONS(MPI##_Group, MPI_Group)                        \
    HWM_HANDLE_CONVERSIONS(MPI##_Info, MPI_Info)                          \
    HWM_HANDLE_CONVERSIONS(MPI##_Message, MPI_Message)                    \
    HWM_HANDLE_CONVERSIONS(MPI##_Op, MPI_Op)                              \
    HWM_HANDLE_CONVERSIONS(MPI##_Request, MPI_Request)                    \
    HWM_HANDLE_CONVERSIONS(MPI##_Session, MPI_Session)                    \
    HWM_HANDLE_CONVERSIONS(MPI##_Type, MPI_Datatype)                      \
    HWM_HANDLE_CONVERSIONS(MPI##_Win, MPI_Win)                            \
    HWM_STATUS_CONVERSION(MPI##_Status_c2f, MPI_Status, MPI_Fint)         \
    HWM_STATUS_CONVERSION(MPI##_Status_f2c, MPI_Fint, MPI_Status)         \
    HWM_STATUS_CONVERSION(MPI##_Status_c2f08, MPI_Status, MPI_F08_status) \
    HWM_STATUS_CONVERSION(MPI##_Status_f082c, MPI_F08_status, MPI_Status) \
    HWM_STATUS_CONVERSION(MPI##_Status_f2f08, MPI_Fint, MPI_F08_status)   \
    HWM_STATUS_CONVERSION(MPI##_Status_f082f, MPI_F08_status, MPI_Fint)

HWM_CONVERSIONS(MPI)
HWM_CONVERSIONS(PMPI)

#endif
