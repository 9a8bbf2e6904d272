# Finds the compiler, MPI and the other libraries: LIBRARY_CFLAGS, LIBRARY_LIBS and FFTW_LIBS.
MPICC ?= mpicc
PKG_CONFIG ?= pkg-config
ifeq ($(origin CC),default)
CC := $(MPICC)
endif

# A conda environment counts only if it has MPI: many people always have some other one active.
CONDA_STACK := $(if $(wildcard $(CONDA_PREFIX)/conda-meta/*mpi*.json),$(CONDA_PREFIX))
# Folders with include/ and lib/, searched first. Environment modules set the named variables.
PREFIXES := $(wildcard $(LIBRARY_PREFIXES) $(HDF5_DIR) $(HDF5_ROOT) $(OPENBLAS_DIR) \
    $(OPENBLAS_ROOT) $(CONDA_STACK))
ifneq ($(PREFIXES)$(LOADEDMODULES)$(filter-out mpicc,$(MPICC)),)
export WGAN_OWN_LIBRARIES := 1
endif

# The system's own folders must keep their place at the end of each search.
OWN_PREFIXES := $(filter-out /usr,$(abspath $(PREFIXES)))
in_prefixes = $(wildcard $(foreach prefix,$(OWN_PREFIXES),$(addprefix $(prefix)/,$1)))
as_system = $(patsubst -I%,-isystem %,$1)

# A plain compiler in CC borrows the flags of the MPI wrapper.
CC_SHOWS := $(shell $(CC) -show 2>/dev/null)
MPI_FLAGS := $(wordlist 2,999,$(or $(CC_SHOWS),$(shell $(MPICC) -show 2>/dev/null)))
MPI_LIBS := $(filter-out -I% -f%,$(MPI_FLAGS))
MPI_INCLUDES := $(filter -I%,$(MPI_FLAGS))
FIRST_INCLUDES := $(call as_system,$(addprefix -I,$(call in_prefixes,include include/openblas)) \
    $(MPI_INCLUDES))

# $(call defines,HEADER,PATTERN) is not empty if the compiler finds HEADER with such a macro.
defines = $(shell $(CC) $(FIRST_INCLUDES) $(CPPFLAGS) $(CFLAGS) -E -dM -include $1 -x c /dev/null \
    2>/dev/null | grep -E '$2')
# $(call package,NAMES) is the first of NAMES that pkg-config knows.
package = $(firstword $(foreach name,$1,$(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null && echo $(name))))
# $(call library,NAME,PACKAGES) is a package for pkg-config, or else a plain -lNAME.
library = $(or $(if $(call in_prefixes,lib/lib$1.* lib64/lib$1.*),,$(call package,$2)),-l$1)

ifneq ($(call defines,H5pubconf.h,H5_HAVE_PARALLEL ),)
HDF5 := -lhdf5
else
HDF5 := $(call library,hdf5,hdf5-$(if $(findstring mpich,$(MPI_FLAGS)),mpich,openmpi) hdf5)
endif

# Debian's serial HDF5 has the version of its parallel one, whose headers are then right for both.
ifndef WGAN_OWN_LIBRARIES
DEBIAN_HDF5 := $(wildcard /usr/lib/$(shell $(CC) -print-multiarch 2>/dev/null)/libhdf5_serial.a)
STATIC_HDF5 ?= $(if $(DEBIAN_HDF5),$(DEBIAN_HDF5) -lsz)
endif

# oneDNN is optional: its matrix product is faster than OpenBLAS's on the shapes of small batches.
# A build on another runtime than OpenMP would start threads of its own.
# Off x86 its product may be reference code, which is far slower than OpenBLAS.
ifndef DNNL
DNNL := $(if $(and $(call defines,stddef.h,__x86_64__ ),\
    $(call defines,dnnl_config.h,DNNL_CPU_RUNTIME DNNL_RUNTIME_(OMP|SEQ))),yes,no)
endif

LIBRARIES := $(HDF5) $(call library,openblas,openblas) $(call library,png,libpng) \
    $(call library,jpeg,libjpeg) $(call library,exif,libexif) $(call library,z,zlib) \
    $(call library,xxhash,libxxhash) $(call library,jansson,jansson) -lcsv \
    $(call library,utf8proc,libutf8proc) $(call library,tiff,libtiff-4) $(call library,zip,libzip) \
    $(call library,protobuf-c,libprotobuf-c) \
    $(if $(filter yes,$(DNNL)),-ldnnl) $(if $(call defines,iconv.h,_LIBICONV_VERSION),-liconv) -lm
# Only the program measures spectra, so libwgan is linked without this one.
FFTW := $(call library,fftw3,fftw3)

# $(call ask_packages,OPTION,LIBRARIES) asks pkg-config about those that it knows.
ask_packages = $(shell $(PKG_CONFIG) $1 $(filter-out -l%,$2) 2>/dev/null)
link_flags = $(call ask_packages,--libs,$1) $(filter -l%,$1)
# The program remembers where its libraries are, so that a job needs no LD_LIBRARY_PATH.
with_run_paths = $1 $(patsubst -L%,-Xlinker -rpath=%,$(filter-out -L/usr/lib%,$(filter -L%,$1)))

LIBRARY_CFLAGS := $(FIRST_INCLUDES) \
    $(call as_system,$(call ask_packages,--cflags,$(LIBRARIES) $(FFTW)))
LINKED := $(addprefix -L,$(call in_prefixes,lib lib64)) $(call link_flags,$(LIBRARIES))
LIBRARY_LIBS := $(call with_run_paths,$(LINKED)) $(MPI_LIBS)
FFTW_LIBS := $(call with_run_paths,$(call link_flags,$(FFTW)))
