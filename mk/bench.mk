# Times every feature beside its fastest peer. results/speed.md has the method.
PEERS ?= $(BUILD)/peers

.PHONY: bench
bench: all $(BUILD)/bench/peak $(PEERS)/bin/torchrun
	@env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE -u OMP_NUM_THREADS PYTHONPATH=bench/peers \
	    WGAN_BUILD=$(abspath $(BUILD)) $(PEERS)/bin/python bench/run.py $(PARTS)

$(BUILD)/bench/peak: bench/peak.c
	@mkdir -p $(@D)
	$(call announce,CC) $(CC) -O3 -march=native -ffp-contract=fast -fopenmp -o $@ $<

$(PEERS)/bin/torchrun:
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet torch jax numpy scipy pandas scikit-learn pot h5py pillow
