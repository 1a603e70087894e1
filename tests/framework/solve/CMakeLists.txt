set(libraries halowave PkgConfig::CMOCKA)
halowave_add_program(multigrid_accuracy SOURCES accuracy.c dense.c LIBRARIES ${libraries} RANKS 0 3)
halowave_add_program(multigrid_errors SOURCES errors.c LIBRARIES ${libraries} RANKS 2)
halowave_add_program(stepper_explicit SOURCES explicit.c LIBRARIES ${libraries} RANKS 3)
halowave_add_program(stepper_implicit SOURCES implicit.c dense.c LIBRARIES ${libraries} RANKS 2)

halowave_add_program(multigrid_memory SOURCES memory.c LIBRARIES halowave_objects PkgConfig::CMOCKA RANKS 2)
target_link_options(multigrid_memory PRIVATE -Wl,--wrap=calloc,--wrap=malloc,--wrap=hwi_pages_create)
