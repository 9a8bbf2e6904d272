# The C code that packs ONNX files, and the tests that run them.
PROTOC ?= protoc-c
ONNX_TOOLS ?= $(BUILD)/onnx-tools

$(GENERATED)/%.pb-c.c $(GENERATED)/%.pb-c.h: src/export/%.proto | $(BUILD)/flags
	@mkdir -p $(@D)
	$(call announce,PB) $(PROTOC) --proto_path=$(<D) --c_out=$(@D) $<

$(GENERATED)/onnx.pb-c.o: $(GENERATED)/onnx.pb-c.c $(BUILD)/flags
	$(call announce,CC) $(COMPILE) -c $< -o $@

$(CORE): $(GENERATED)/onnx.pb-c.o
$(BUILD)/src/export/graph.o lint: $(GENERATED)/onnx.pb-c.h

# Debian has no ONNX Runtime, so these tests stand apart from `make test`.
.PHONY: test-onnx
test-onnx: $(ONNX_TOOLS)/bin/pytest
	@$(MAKE) $(ON_ALL_CORES) all
	WGAN_BUILD=$(abspath $(BUILD)) $(ONNX_TOOLS)/bin/pytest -q tests/onnx

$(ONNX_TOOLS)/bin/pytest:
	@scripts/install-packages build venv
	$(PYTHON) -m venv $(ONNX_TOOLS)
	$(ONNX_TOOLS)/bin/pip install --quiet --no-compile onnx==1.24.0 onnxruntime==1.32.0 h5py pytest
