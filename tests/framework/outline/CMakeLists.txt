set(libraries halowave PkgConfig::CMOCKA)
halowave_add_program(outline_shapes SOURCES shapes.c lattice.c LIBRARIES ${libraries} RANKS 0)
halowave_add_program(outline_cases SOURCES cases.c lattice.c LIBRARIES ${libraries} RANKS 0)
halowave_add_program(outline_properties SOURCES properties.c lattice.c LIBRARIES ${libraries} RANKS 0)
