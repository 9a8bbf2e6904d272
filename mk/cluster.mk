# The tests that need root: a throw-away SLURM, full disks, a hundred kills and a slow link.
CLUSTER_PYTEST = tests/cluster/isolate env $(PYTEST) -p no:cacheprovider -rP

.PHONY: test-cluster test-slurm test-survival
test-cluster:
	@scripts/install-packages build test cluster
	@$(MAKE) $(ON_ALL_CORES) all $(BUILD)/faults.so
	@$(MAKE) -j2 --output-sync test-slurm test-survival # side by side, since both mostly wait

test-slurm: all $(BUILD)/faults.so
	$(CLUSTER_PYTEST) tests/cluster/test_slurm.py

test-survival: all $(BUILD)/faults.so
	$(CLUSTER_PYTEST) tests/cluster --ignore tests/cluster/test_slurm.py

$(BUILD)/faults.so: tests/cluster/faults.c
	$(CC) -D_GNU_SOURCE $(WARNINGS) -shared -fPIC -o $@ $<
