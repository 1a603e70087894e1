halowave_add_program(text_stage_generator SOURCES generator.c random_update.c
    LIBRARIES halowave_objects PkgConfig::CMOCKA RANKS 0)
halowave_add_program(text_stage_properties SOURCES properties.c random_update.c
    LIBRARIES halowave_objects PkgConfig::CMOCKA RANKS 1 4)
halowave_add_program(text_stage_language SOURCES language.c LIBRARIES halowave PkgConfig::CMOCKA RANKS 2)
halowave_add_program(text_stage_graphs SOURCES graphs.c LIBRARIES halowave PkgConfig::CMOCKA RANKS 2)
