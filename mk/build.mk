# The program, libwgan, and the archive of everything below the command line.
CFLAGS ?= -g
OBJCOPY ?= objcopy
ifneq ($(CONDA_STACK),)
CFLAGS := $(filter-out -O2,$(CFLAGS)) # conda's own default, which nobody chose
endif

DEFINES := -D_GNU_SOURCE -DWGAN_VERSION='"$(VERSION)"' $(if $(filter yes,$(DNNL)),-DWGAN_WITH_DNNL)
GENERATED := $(BUILD)/generated
SOURCE_FLAGS := -std=c11 -fopenmp -Isrc -Iinclude -isystem $(GENERATED) $(DEFINES) $(CPPFLAGS) \
    $(LIBRARY_CFLAGS)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla
# Whether clang vectorises a loop depends on its version and on -O; a scalar loop is still right.
WARNINGS += $(if $(call defines,stddef.h,__clang__),-Wno-pass-failed)
# No fused multiply-add, so that every CPU rounds an update alike. The others let loops vectorise.
OPTIMISE := -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math
# With a section for each function, libwgan.so can leave out those that only training calls.
FOR_LIBRARY := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
COMPILE := $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(OPTIMISE) $(FOR_LIBRARY) $(CFLAGS)
LIBS := $(LIBRARY_LIBS) $(LDLIBS)

# $(call announce,VERB) starts a recipe's line, and prints the verb and the target in its place.
announce = $(if $(V),,@printf '  %-3s%s\n' $1 $@;)
LINK = $(call announce,LD) $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) \
    $(FFTW_LIBS) $(LIBS)
# For an inner make, unless the user has chosen a number of jobs.
ON_ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

objects_of = $(patsubst %.c,$(BUILD)/%.o,$1)
SOURCES := $(sort $(shell find src -name '*.c'))
API_OBJECTS := $(call objects_of,$(filter src/api/%,$(SOURCES)))
PROGRAM := $(BUILD)/wgan_dist
CORE := $(BUILD)/core.a
# The number rises when include/wgan/wgan.h changes so that old programs would break.
SONAME := libwgan.so.0

.PHONY: all info FORCE
all: $(PROGRAM) $(BUILD)/libwgan.so $(BUILD)/libwgan.a

$(PROGRAM): $(call objects_of,$(filter src/cli/%,$(SOURCES))) $(CORE)
	$(LINK)

$(CORE): $(call objects_of,$(filter-out src/cli/%,$(SOURCES)))
	$(call announce,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/without_comm.a: $(call objects_of,$(filter-out src/cli/% src/comm/%,$(SOURCES)))
	$(call announce,AR) rm -f $@ && $(AR) qcsT $@ $^

# The parallel HDF5 brings MPI, and Debian's shared ones bring curl and its 30 libraries. Sampling
# needs neither, so libwgan.so takes in a static serial HDF5. Not every build of that can go into a
# shared library, and then the program's HDF5 serves.
LINK_SHARED = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -shared -o $@ \
    -Wl,-soname,$(SONAME),--version-script,mk/libwgan.map,--gc-sections,--as-needed \
    $(filter-out %/static_hdf5.o %.map,$^)
WITH_STATIC_HDF5 = -Wl,-z,defs,--wrap=stdout,--wrap=stderr $(filter %/static_hdf5.o,$^) $(STATIC_HDF5)
$(BUILD)/$(SONAME): $(API_OBJECTS) $(call objects_of,$(wildcard mk/libwgan/*.c)) \
    $(BUILD)/without_comm.a mk/libwgan.map
	$(call announce,LD) $(if $(STATIC_HDF5),$(LINK_SHARED) $(WITH_STATIC_HDF5) $(LIBS) \
	    2>$(BUILD)/static_hdf5.log ||) $(LINK_SHARED) $(LIBS)

$(BUILD)/libwgan.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# One object, so that the names inside can be made local and cannot clash with a user's.
$(BUILD)/libwgan.o: $(API_OBJECTS) $(CORE)
	$(call announce,LD) $(LD) -r -d -o $@ $^ && $(OBJCOPY) --wildcard --keep-global-symbol='wgan_*' $@

$(BUILD)/libwgan.a: $(BUILD)/libwgan.o
	$(call announce,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call announce,CC) $(COMPILE) -MMD -MP -c $< -o $@

# Changes when the flags do, so that the libraries are checked and everything is rebuilt.
FLAGS_IN_USE = echo $(COMPILE) $(LDFLAGS) $(LIBS)
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@$(FLAGS_IN_USE) | cmp -s - $@ || { \
	    scripts/check-libraries $(COMPILE) -- $(LDFLAGS) $(LIBS) && $(FLAGS_IN_USE) >$@; }

info:
	@echo compile: $(COMPILE)
	@echo link: $(LDFLAGS) $(FFTW_LIBS) $(LIBS)
	@echo oneDNN: $(DNNL)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
