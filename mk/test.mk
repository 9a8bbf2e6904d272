# Criterion unit tests, end-to-end tests through mpirun, and the comparison with PyTorch.
PYTHON ?= $(firstword $(if $(WGAN_OWN_LIBRARIES),,$(wildcard /usr/bin/python3)) python3)
# For scripts/launch: mpicc.mpich goes with mpirun.mpich, and /opt/bin/mpicc with /opt/bin/mpirun.
export MPIRUN ?= $(patsubst ./%,%,$(dir $(MPICC))mpirun$(suffix $(MPICC)))
PYTEST = WGAN_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q
UNIT_TESTS := $(BUILD)/unit_tests

.PHONY: test test-programs test-unit test-e2e crosscheck
test:
	@scripts/install-packages build test
	@$(MAKE) $(ON_ALL_CORES) test-programs $(UNIT_TESTS)
	@$(MAKE) -j1 test-unit test-e2e

# What the end-to-end tests run. Other files in mk/ add to it.
test-programs: all

test-unit: $(UNIT_TESTS)
	OMP_WAIT_POLICY=passive $(UNIT_TESTS)

test-e2e: test-programs
	$(PYTEST) tests/e2e

crosscheck:
	@scripts/install-packages build test crosscheck
	@$(MAKE) $(ON_ALL_CORES) all $(BUILD)/dump_inputs
	$(PYTEST) tests/crosscheck

$(UNIT_TESTS): $(call objects_of,$(wildcard tests/unit/*.c)) $(CORE)
	$(LINK) -lcriterion

$(BUILD)/dump_inputs: $(call objects_of,tests/crosscheck/dump_inputs.c) $(CORE)
	$(LINK)
