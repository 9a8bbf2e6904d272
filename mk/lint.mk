# FILES narrows the checks, as in: make lint FILES=src/nn/network.c
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
LINTED = $(wildcard $(FILES))
C_FILES = $(filter %.c %.h,$(LINTED))
PYTHON_FILES = $(filter %.py,$(LINTED))
SHELL_FILES = $(shell grep -lE '^\#!.*(/| )(ba)?sh$$' $(LINTED))
LINT_TOOLS ?= $(BUILD)/lint-tools
each = printf '%s\n' $1 | xargs -r

.PHONY: lint format
lint: $(LINT_TOOLS)/bin/mypy
	@$(call each,$(C_FILES)) clang-format --dry-run --Werror
	@$(call each,$(filter src/%.c,$(C_FILES))) -P$(JOBS) -n8 $(COMPILE) -Werror -fsyntax-only
	@$(call each,$(filter %.c,$(C_FILES))) -P$(JOBS) -I{} clang-tidy --quiet {} -- \
	    $(SOURCE_FLAGS) -fno-caret-diagnostics
	@$(call each,$(SHELL_FILES)) shellcheck -x
	@$(call each,$(PYTHON_FILES)) $(LINT_TOOLS)/bin/ruff check
	@$(call each,$(PYTHON_FILES)) $(LINT_TOOLS)/bin/ruff format --check
	@$(call each,$(filter-out tests/%,$(PYTHON_FILES))) $(LINT_TOOLS)/bin/mypy
	@scripts/check-layers

format: $(LINT_TOOLS)/bin/mypy
	@$(call each,$(C_FILES)) clang-format -i
	@$(call each,$(PYTHON_FILES)) $(LINT_TOOLS)/bin/ruff check --quiet --fix-only
	@$(call each,$(PYTHON_FILES)) $(LINT_TOOLS)/bin/ruff format --quiet

$(LINT_TOOLS)/bin/mypy:
	@scripts/install-packages build test lint
	$(PYTHON) -m venv $(LINT_TOOLS)
	$(LINT_TOOLS)/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0 numpy==2.4.6
