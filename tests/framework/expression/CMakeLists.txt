halowave_add_program(expression_language SOURCES language.c LIBRARIES halowave PkgConfig::CMOCKA RANKS 0)
foreach(name functions interpreter parser)
    halowave_add_program(expression_${name} SOURCES ${name}.c LIBRARIES halowave_objects PkgConfig::CMOCKA RANKS 0)
endforeach()
