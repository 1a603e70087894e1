# All that the build needs, for a machine without root. config/conda-install reads the list below, one package a line.
name: halowave
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - binutils
  - cmake
  - make
  - ninja
  - gawk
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
  - font-ttf-dejavu
  # The last build that has the headers in this package.
  - libfabric=1.22.0=*_2
