halowave_add_program(text_stage_generator SOURCES generator.c random_update.c LIBRARIES halowave_objects PkgConfig::CMOCKA RANKS 0)
