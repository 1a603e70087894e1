module checking
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none
contains
    subroutine check(condition, behaviour)
        logical, intent(in) :: condition
        character(*), intent(in) :: behaviour
        if (condition) return
        write (error_unit, '(2a)') 'FAILED: ', behaviour
        error stop 1
    end subroutine
end module
