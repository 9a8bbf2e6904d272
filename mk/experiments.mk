# make experiments          regenerates results/experiments/, one experiment on each core
# make experiment-circle    only one of them
EXPERIMENTS := sensitivity modes estimate circle lines gaussians
EXPERIMENTS_OUT ?= results/experiments
# Of the training steps. A small share tries the code out.
EXPERIMENTS_SHARE ?= 1

.PHONY: experiments $(EXPERIMENTS:%=experiment-%)
experiments:
	@$(MAKE) --no-print-directory $(ON_ALL_CORES) $(EXPERIMENTS:%=experiment-%)

$(EXPERIMENTS:%=experiment-%): experiment-%: $(BUILD)/run_experiment
	$< $* $(EXPERIMENTS_OUT) $(EXPERIMENTS_SHARE)

$(BUILD)/run_experiment: $(call objects_of,$(wildcard experiments/*.c)) $(CORE)
	$(LINK)

test-programs: $(BUILD)/run_experiment
