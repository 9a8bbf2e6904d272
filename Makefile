# make            build/wgan_dist, build/libwgan.so and build/libwgan.a
# make demo       install what is missing, train on a toy set and say where the picture is
# make test       install what is missing and run the tests
# make install    under PREFIX (/usr/local);  make uninstall  removes it again
# make dist       a source archive of the last commit
# make lint       the formatters, linters and type checks;  make format  applies the formatters
# make info       the compiler, flags and libraries in use;  V=1  shows every command
# Settings such as CC, CFLAGS or DNNL=no go on the command line or in config.mk: see docs/install.md.
-include config.mk

VERSION := 0.1.0
BUILD ?= build
JOBS ?= $(shell nproc)

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
FIRST := mk/libraries.mk mk/build.mk
include $(FIRST) $(filter-out $(FIRST),$(sort $(wildcard mk/*.mk)))

.PHONY: demo clean
demo:
	@scripts/install-packages build
	@$(MAKE) $(ON_ALL_CORES) all
	scripts/launch $(if $(filter 1,$(JOBS)),1,2) $(PROGRAM) --out runs/demo

clean:
	rm -rf $(BUILD)
