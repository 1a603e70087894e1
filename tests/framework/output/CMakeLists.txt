include(Hdf5)
halowave_add_program(output_files SOURCES files.c LIBRARIES halowave PkgConfig::CMOCKA hdf5::hdf5 RANKS 1 5)
halowave_add_program(output_reading SOURCES reading.c LIBRARIES halowave PkgConfig::CMOCKA RANKS 1 3)
halowave_add_program(output_graded SOURCES graded.c LIBRARIES halowave PkgConfig::CMOCKA RANKS 1 3)

halowave_add_program(write_output SOURCES write_output.c LIBRARIES halowave)
halowave_add_program(read_maps SOURCES read_maps.c LIBRARIES halowave)
halowave_add_pytests(output)
