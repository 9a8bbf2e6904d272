# make          build/wgan_dist
# make demo     install what is missing, train on a toy set and say where the picture is
# make test     install what is missing and run the tests
# make lint     the formatters, linters and type checks;  make format  applies the formatters
# make info     the compiler, flags and libraries in use
# Local settings such as CC, CFLAGS, LDFLAGS or DNNL=no go on the command line or in config.mk.
-include config.mk

VERSION := 0.1.0
BUILD ?= build
JOBS ?= $(shell nproc)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
include mk/build.mk
include $(filter-out mk/build.mk,$(wildcard mk/*.mk))

.PHONY: demo clean
demo:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory -j$(JOBS) all
	scripts/launch 2 $(PROGRAM) --out runs/demo

clean:
	rm -rf $(BUILD)
