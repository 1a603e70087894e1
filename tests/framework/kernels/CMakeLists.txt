# The same kernels under the flags that users build with. Those given here come after the library's own.
set(flags_exported -O2)
set(flags_debugging -O0)
set(flags_plain -O3 -fmath-errno -ftrapping-math -ffp-contract=$<IF:$<C_COMPILER_ID:GNU>,fast,on>)
foreach(build exported debugging plain)
    add_library(flags_${build} INTERFACE)
    target_compile_options(flags_${build} INTERFACE ${flags_${build}})
    foreach(kind stencil wave)
        halowave_add_program(${kind}_kernels_${build} SOURCES ${kind}.c
            LIBRARIES halowave flags_${build} PkgConfig::CMOCKA RANKS 0 3)
    endforeach()
endforeach()
foreach(build exported debugging)
    halowave_add_program(stencil_types_${build} SOURCES stencil_types.c
        LIBRARIES halowave flags_${build} PkgConfig::CMOCKA RANKS 0 3)
endforeach()
halowave_add_program(stencil_rows SOURCES stencil_rows.c LIBRARIES halowave flags_exported PkgConfig::CMOCKA RANKS 0)

set(includes "-I$<JOIN:$<TARGET_PROPERTY:stencil_kernels_exported,INCLUDE_DIRECTORIES>,;-I>")
foreach(kind stencil wave)
    add_test(NAME ${kind}_kernels_ofast COMMAND_EXPAND_LISTS
        COMMAND ${CMAKE_C_COMPILER} -Ofast -fsyntax-only "${includes}" ${CMAKE_CURRENT_SOURCE_DIR}/${kind}.c)
    set_tests_properties(${kind}_kernels_ofast PROPERTIES PASS_REGULAR_EXPRESSION "static.assert.* failed.*-Ofast")
endforeach()
