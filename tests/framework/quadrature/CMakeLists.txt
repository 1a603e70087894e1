halowave_add_program(quadrature_bounds SOURCES bounds.c LIBRARIES halowave_objects PkgConfig::CMOCKA RANKS 0)
foreach(name accuracy contract footprint time separate tables graded)
    halowave_add_program(quadrature_${name} SOURCES ${name}.c LIBRARIES halowave PkgConfig::CMOCKA RANKS 0)
endforeach()
