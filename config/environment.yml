# Everything that the build needs but inih and libcsv, for a cluster without root. docs/install.md has the steps.
name: halowave
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - fortran-compiler
  - cmake
  - make
  - ninja
  - meson
  - pkg-config
  - hdf5=*=nompi*
  - json-c
  - liblzf
  - libtiff
  - sleef
  - libpng
  - giflib
  - zlib
  - cairo
  - elfutils
  - expat
  - freetype
  - xorg-xorgproto
  - fonts-conda-forge
