# Times the training step beside PyTorch and JAX. results/speed.md has the method.
PEERS ?= $(BUILD)/peers
WORKLOADS ?= table-gp mlp mlp-gp dcgan32 dcgan32-gp dcgan64

.PHONY: bench
bench: all $(PEERS)/bin/torchrun
	$(PEERS)/bin/python bench/compare.py $(PROGRAM) $(WORKLOADS)

$(PEERS)/bin/torchrun:
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet torch jax numpy scipy pandas scikit-learn
