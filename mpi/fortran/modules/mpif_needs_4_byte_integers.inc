! Divides by zero under options such as -fdefault-integer-8, with
! which MPI would read and write only half of each integer. The
! compiler's message then has the name of this file.
      INTEGER HWM_NARROW_INTEGERS
      PARAMETER (HWM_NARROW_INTEGERS = 1 / (32 / BIT_SIZE(0)))
