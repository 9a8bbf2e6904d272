# Criterion unit tests, end-to-end tests through mpirun, and the comparison with PyTorch.
PYTHON ?= $(firstword $(if $(CONDA_PREFIX),,$(wildcard /usr/bin/python3)) python3)
PYTEST = WGAN_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q
UNIT_TESTS := $(BUILD)/unit_tests

.PHONY: test test-unit test-e2e crosscheck
test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory -j$(JOBS) all $(UNIT_TESTS)
	@$(MAKE) --no-print-directory test-unit test-e2e

test-unit: $(UNIT_TESTS)
	OMP_WAIT_POLICY=passive $(UNIT_TESTS)

test-e2e: all
	$(PYTEST) tests/e2e

crosscheck:
	@scripts/install-packages build test crosscheck
	@$(MAKE) --no-print-directory -j$(JOBS) all $(BUILD)/dump_inputs
	$(PYTEST) tests/crosscheck

$(UNIT_TESTS): $(call objects_of,$(wildcard tests/unit/*.c)) $(CORE)
	$(LINK) $(shell $(PKG_CONFIG) --libs criterion)

$(BUILD)/dump_inputs: $(call objects_of,tests/crosscheck/dump_inputs.c) $(CORE)
	$(LINK)
