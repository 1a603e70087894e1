! What src/compiler.c tells the MPI library about this compiler.
module hwm_compiler
    use, intrinsic :: iso_c_binding, only: c_bool, c_int
    use, intrinsic :: iso_fortran_env, only: integer_kinds, logical_kinds, real_kinds
    implicit none

    integer(c_int), bind(C) :: hwm_true = transfer(.true., 0)
    logical(c_bool), bind(C) :: hwm_has_logical16 = any(logical_kinds == 16)
    logical(c_bool), bind(C) :: hwm_has_integer16 = any(integer_kinds == 16)
    logical(c_bool), bind(C) :: hwm_has_real2 = any(real_kinds == 2), hwm_has_real16 = any(real_kinds == 16)
end module
