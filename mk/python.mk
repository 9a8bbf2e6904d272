# The Python package as links under $(BUILD)/python, for the tests and for setup.py to copy from.
PYTHON_PACKAGE := $(BUILD)/python/wgan_dist

.PHONY: python-package
all: python-package
python-package: $(PROGRAM)
	@mkdir -p $(PYTHON_PACKAGE)/bin
	@ln -sfr python/wgan_dist/*.py $(PYTHON_PACKAGE)
	@ln -sfr $(PROGRAM) scripts/launch $(PYTHON_PACKAGE)/bin
	@{ command -v $(MPIRUN) || echo $(MPIRUN); } >$(PYTHON_PACKAGE)/bin/mpirun.txt
