halowave_add_program(skipping_cmocka SOURCES skipping_cmocka.c LIBRARIES PkgConfig::CMOCKA)
halowave_add_pytests(ctest)
