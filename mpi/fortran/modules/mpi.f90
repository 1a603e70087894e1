module mpi
    use, intrinsic :: iso_c_binding, only: c_ptr
    use hwm_common
    implicit none
    private :: c_ptr
    include 'handles.inc'
    include 'untyped.inc'
    include 'mpi_interfaces.inc'
end module
