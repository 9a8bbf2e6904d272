# The program, and the archive of everything below the command line.
ifeq ($(origin CC),default)
CC := mpicc
endif
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config

first_package = $(firstword $(foreach name,$1,$(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null && echo $(name))))
has_header = $(shell $(CC) $(CPPFLAGS) -E -include $1 -x c /dev/null >/dev/null 2>&1 && echo yes || echo no)

HDF5_PACKAGE ?= $(call first_package,hdf5-openmpi hdf5-mpi hdf5)
PACKAGES := $(HDF5_PACKAGE) openblas libpng libjpeg libexif zlib libxxhash jansson
# oneDNN is optional: its matrix product is faster than OpenBLAS's on the shapes of small batches.
ifndef DNNL
DNNL := $(call has_header,dnnl.h)
endif

PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null)
DEFINES := -D_GNU_SOURCE -DWGAN_VERSION='"$(VERSION)"' $(if $(filter yes,$(DNNL)),-DWGAN_WITH_DNNL)
SOURCE_FLAGS := -std=c11 -fopenmp -Isrc -Iinclude $(DEFINES) $(PACKAGE_CFLAGS) $(CPPFLAGS)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla
# No fused multiply-add, so that every CPU rounds an update alike. The others let loops vectorise.
MATH_FLAGS := -ffp-contract=off -fno-math-errno -fno-trapping-math
COMPILE := $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(MATH_FLAGS) -fPIC -fvisibility=hidden $(CFLAGS)
LIBS := $(PACKAGE_LIBS) $(if $(filter yes,$(DNNL)),-ldnnl) -lcsv -lm $(LDLIBS)
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

objects_of = $(patsubst %.c,$(BUILD)/%.o,$1)
SOURCES := $(sort $(shell find src -name '*.c'))
PROGRAM := $(BUILD)/wgan_dist
CORE := $(BUILD)/core.a

.PHONY: all info FORCE
all: $(PROGRAM)

$(PROGRAM): $(call objects_of,$(filter src/cli/%,$(SOURCES))) $(CORE)
	$(LINK)

$(CORE): $(call objects_of,$(filter-out src/cli/%,$(SOURCES)))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# Changes when the flags do, so that everything is rebuilt.
$(BUILD)/flags: FORCE
	@$(PKG_CONFIG) --exists $(or $(HDF5_PACKAGE),hdf5) $(PACKAGES) --print-errors || { \
	    echo "A library is missing. On Debian or Ubuntu, run scripts/install-packages build"; exit 1; }
	@mkdir -p $(@D)
	@echo $(COMPILE) $(LDFLAGS) $(LIBS) | cmp -s - $@ || echo $(COMPILE) $(LDFLAGS) $(LIBS) >$@

info:
	@echo compile: $(COMPILE)
	@echo link: $(LDFLAGS) $(LIBS)
	@echo oneDNN: $(DNNL)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
