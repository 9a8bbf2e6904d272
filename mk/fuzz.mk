# make fuzz     feed the readers of tables and arrays random files, under ASan and UBSan (needs clang)
FUZZ_SECONDS ?= 60
FUZZ := $(BUILD)/fuzz
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FUZZ_SOURCES := tests/fuzz/fuzz_data.c $(addprefix src/kernel/,gemm.c random.c threads.c) \
    $(filter src/base/% src/comm/% src/config/% src/data/% src/store/%,$(SOURCES))
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/%.o,$(FUZZ_SOURCES))
FUZZ_CC := OMPI_CC=clang MPICH_CC=clang $(CC)

.PHONY: fuzz
fuzz:
	@scripts/install-packages build test fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) $(FUZZ)/fuzz_data
	$(PYTHON) tests/fuzz/write_seeds.py $(FUZZ)/corpus
	OMP_NUM_THREADS=1 $(FUZZ)/fuzz_data -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=10 \
	    -verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ)/ $(FUZZ)/corpus

$(FUZZ)/fuzz_data: $(FUZZ_OBJECTS)
	@$(FUZZ_CC) -fopenmp $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

$(FUZZ)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(FUZZ_CC) $(SOURCE_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@
