# The compiler, libraries and test tools, for a machine where you are not root (docs/install.md).
name: wgan_dist
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - binutils
  - make
  - pkg-config
  - openmpi >=5
  - hdf5 * mpi_openmpi_*
  - openblas
  - onednn * omp_*
  - libpng
  - libjpeg-turbo
  - libexif
  - libtiff
  - libzip
  - zlib
  - xxhash
  - jansson
  - libutf8proc
  - fftw
  - protobuf-c
  # For make test.
  - pytest
  - pytest-xdist
  - numpy
  - scipy
  - h5py
  - pillow
  - pandas
  - openpyxl
  - tifffile
