# Installing, the source archive, and the reference that is written from the option tables.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
PACKAGE := wgan_dist-$(VERSION)
ARCHIVE := $(BUILD)/$(PACKAGE).tar.gz

# Some shells leave the ~ in PREFIX=~/opt to us.
expand_home = $(patsubst ~/%,$(HOME)/%,$1)
override PREFIX := $(call expand_home,$(PREFIX))
override LIBDIR := $(call expand_home,$(LIBDIR))
TO_PREFIX = "$(DESTDIR)$(PREFIX)"
TO_LIBDIR = "$(DESTDIR)$(LIBDIR)"

# These keep their paths, under share/wgan_dist.
SHARED_FILES := README.md CHANGELOG.md docs/*.* slurm/* examples/*.* data/*.md \
    data/recipes/*.* data/networks/*.*
# Users edit this one where it is installed, so a changed copy is neither replaced nor removed.
SITE := slurm/site.sh
TO_SITE = $(TO_PREFIX)/share/wgan_dist/$(SITE)
SHARED_FILES := $(filter-out $(SITE),$(wildcard $(SHARED_FILES)))

.PHONY: install uninstall dist distcheck
install: all
	@case "$(PREFIX)" in /*) ;; *) echo "PREFIX must be an absolute path" >&2; exit 1 ;; esac
	@install -D $(PROGRAM) $(TO_PREFIX)/bin/wgan_dist
	@install -D -m 644 include/wgan/wgan.h $(TO_PREFIX)/include/wgan/wgan.h
	@install -D -m 644 -t $(TO_LIBDIR) $(BUILD)/$(SONAME) $(BUILD)/libwgan.a
	@ln -sf $(SONAME) $(TO_LIBDIR)/libwgan.so
	@sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
	    -e 's|@LIBS@|$(strip $(LIBS))|' mk/wgan.pc.in >$(BUILD)/wgan.pc
	@$(PROGRAM) help --man >$(BUILD)/wgan_dist.1
	@install -D -m 644 $(BUILD)/wgan.pc $(TO_LIBDIR)/pkgconfig/wgan.pc
	@install -D -m 644 $(BUILD)/wgan_dist.1 $(TO_PREFIX)/share/man/man1/wgan_dist.1
	@rm $(BUILD)/wgan.pc $(BUILD)/wgan_dist.1 # which sudo would leave to root
	@for file in $(SHARED_FILES); do \
	    if [ -x $$file ]; then mode=755; else mode=644; fi; \
	    install -D -m $$mode $$file $(TO_PREFIX)/share/wgan_dist/$$file || exit; done
	@[ -e $(TO_SITE) ] || install -D -m 644 $(SITE) $(TO_SITE)
	@cmp -s $(SITE) $(TO_SITE) || echo Kept your $(TO_SITE)
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/wgan_dist; job scripts, recipes and docs are in" \
	    "$(DESTDIR)$(PREFIX)/share/wgan_dist"

# Removes files by name, so that whatever a user has put beside them stays.
uninstall:
	@rm -f $(addprefix $(TO_PREFIX)/,bin/wgan_dist include/wgan/wgan.h share/man/man1/wgan_dist.1) \
	    $(addprefix $(TO_LIBDIR)/,$(SONAME) libwgan.so libwgan.a pkgconfig/wgan.pc) \
	    $(addprefix $(TO_PREFIX)/share/wgan_dist/,$(SHARED_FILES))
	@if cmp -s $(SITE) $(TO_SITE); then rm $(TO_SITE); fi
	@for folder in $(TO_PREFIX)/include/wgan $(TO_PREFIX)/share/wgan_dist; do \
	    [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done
	@echo "Removed wgan_dist from $(DESTDIR)$(PREFIX)"

dist:
	@[ -e .git ] || { echo "make dist needs a git clone" >&2; exit 1; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out."
	@mkdir -p $(BUILD)
	git archive --prefix=$(PACKAGE)/ -o $(ARCHIVE) HEAD

distcheck: dist
	@scripts/install-packages build test venv
	PYTHON=$(PYTHON) scripts/check-archive $(ARCHIVE) $(ON_ALL_CORES)

docs/options.md: $(PROGRAM) FORCE
	$(PROGRAM) help --markdown >$@
