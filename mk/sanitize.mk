# The unit tests and the quicker end-to-end tests, under ASan and UBSan. It needs Open MPI.
SANITIZE_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
    -fno-omit-frame-pointer
SANITIZED_TESTS ?= $(patsubst %,tests/e2e/test_%.py,fixtures tables arrays image_folders sample)
SANITIZED = $(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE_FLAGS)'
PLANTED_LEAKS := leak_in_program leak_in_unit_test

.PHONY: test-sanitize run-sanitized
test-sanitize:
	@scripts/install-packages build test
	@$(SANITIZED) $(ON_ALL_CORES) $(addprefix $(BUILD)/sanitize/,wgan_dist unit_tests $(PLANTED_LEAKS))
	@$(SANITIZED) run-sanitized

# Without the abort, Criterion passes a test that leaks, and a report looks like a refusal's status.
run-sanitized: export ASAN_OPTIONS := abort_on_error=1:allocator_may_return_null=1
run-sanitized: export UBSAN_OPTIONS := abort_on_error=1:print_stacktrace=1
run-sanitized: test-unit
	MPIRUN=$(abspath tests/sanitize/mpirun) $(PYTEST_TOGETHER) tests/sanitize $(SANITIZED_TESTS)

$(addprefix $(BUILD)/,$(PLANTED_LEAKS)): $(BUILD)/%: $(BUILD)/tests/sanitize/%.o $(CORE)
	$(LINK) $(if $(findstring unit_test,$*),-lcriterion)
