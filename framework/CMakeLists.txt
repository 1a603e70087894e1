find_package(OpenMP REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
if(HALOWAVE_CORE_ONLY)
    list(FILTER sources EXCLUDE REGEX "/framework/src/output/")
    find_package(PkgConfig)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(SLEEF IMPORTED_TARGET sleef>=3.5)
    endif()
else()
    include(Hdf5)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef>=3.5)
    pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)
    find_package(TIFF 4.0.3 REQUIRED)
    set(libraries hdf5::hdf5_hl hdf5::hdf5 PkgConfig::LZF TIFF::TIFF)
endif()

if(SLEEF_FOUND)
    list(APPEND libraries PkgConfig::SLEEF ${CMAKE_DL_LIBS})
    # Nothing reads errno or the exception flags. Keeping them would stop roots, roundings and choices from vectorising.
    set_source_files_properties(src/backend/instructions.c src/expression/graph.c src/recurrence/interpreter.c PROPERTIES
        COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
        set_source_files_properties(src/backend/functions_avx.c PROPERTIES COMPILE_OPTIONS -mavx)
    endif()
else()
    list(FILTER sources EXCLUDE REGEX "/framework/src/(expression|backend|outline|quadrature|recurrence|text_stage)/")
endif()

# So that its choice between a cell and its sum vectorises.
set_source_files_properties(src/stencil/source.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

add_library(halowave_objects OBJECT ${sources})
set_target_properties(halowave_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(halowave_objects PUBLIC include src shared)
target_compile_definitions(halowave_objects PRIVATE HALOWAVE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/backend/compiler.c PROPERTIES COMPILE_DEFINITIONS HALOWAVE_RUN_TIME_CC="${HALOWAVE_RUN_TIME_CC}")
target_link_libraries(halowave_objects PUBLIC MPI::MPI_C OpenMP::OpenMP_C m PRIVATE ${libraries})
if(HALOWAVE_SANITIZE AND CMAKE_C_COMPILER_ID MATCHES Clang)
    # A sanitiser's checks keep `omp simd` loops scalar, which clang warns of.
    target_compile_options(halowave_objects PUBLIC -Wno-pass-failed)
endif()

# Tests of private functions link halowave_objects; everything else links this.
add_library(halowave SHARED)
add_library(halowave::halowave ALIAS halowave)
set_target_properties(halowave PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
target_include_directories(halowave PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_options(halowave INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd>)
target_link_libraries(halowave PRIVATE halowave_objects ${libraries} PUBLIC MPI::MPI_C $<BUILD_INTERFACE:OpenMP::OpenMP_C> m)
target_link_options(halowave PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_subdirectory(examples)
