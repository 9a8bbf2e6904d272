# Criterion unit tests, end-to-end tests through mpirun, and the comparison with PyTorch.
PYTHON ?= $(firstword $(if $(WGAN_OWN_LIBRARIES),,$(wildcard /usr/bin/python3)) python3)
# For scripts/launch: mpicc.mpich goes with mpirun.mpich, and /opt/bin/mpicc with /opt/bin/mpirun.
export MPIRUN ?= $(patsubst ./%,%,$(dir $(MPICC))mpirun$(suffix $(MPICC)))
PYTEST = WGAN_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q
# A few files at once. More would fight over the cores, since tests start several ranks.
PYTEST_TOGETHER = $(PYTEST) --numprocesses $(JOBS) --maxprocesses 4 --dist loadfile
UNIT_TESTS := $(BUILD)/unit_tests
UNIT_OBJECTS := $(call objects_of,$(wildcard tests/unit/*.c))

.PHONY: test test-programs test-unit test-e2e crosscheck fixtures has-criterion
test:
	@scripts/install-packages build test
	@$(MAKE) $(ON_ALL_CORES) test-programs $(UNIT_TESTS)
	@$(MAKE) -j1 test-unit test-e2e

# What the end-to-end tests run. Other files in mk/ add to it.
test-programs: all

test-unit: $(UNIT_TESTS)
	OMP_WAIT_POLICY=passive $(UNIT_TESTS)

test-e2e: test-programs
	$(PYTEST_TOGETHER) tests/e2e

crosscheck:
	@scripts/install-packages build test crosscheck
	@$(MAKE) $(ON_ALL_CORES) all $(BUILD)/dump_inputs
	$(PYTEST_TOGETHER) --dist load tests/crosscheck

$(UNIT_TESTS): $(UNIT_OBJECTS) $(CORE)
	$(LINK) -lcriterion

$(UNIT_OBJECTS): | has-criterion
has-criterion: $(BUILD)/flags
	@$(COMPILE) -E -include criterion/criterion.h -x c /dev/null >/dev/null 2>&1 || { \
	    echo "The unit tests need Criterion (docs/install.md); 'make test-e2e' runs without." >&2; \
	    exit 1; }

$(BUILD)/dump_inputs: $(call objects_of,tests/crosscheck/dump_inputs.c) $(CORE)
	$(LINK)

test-programs: $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

$(BUILD)/examples/%: examples/%.c $(BUILD)/libwgan.so
	@mkdir -p $(@D)
	$(call announce,CC) $(CC) -Iinclude $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ $< \
	    -L$(BUILD) -lwgan -Wl,-rpath,$(abspath $(BUILD))

fixtures: all
	WGAN_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/e2e $(PYTHON) tests/fixtures/generate.py
