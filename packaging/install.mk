# Installs the command, its shell completions and the driver. See docs/install.md.
PREFIX ?= /usr/local
# Where the loader looks for drivers, whatever the prefix. Empty: do not register.
VENDORS ?= /etc/OpenCL/vendors

# `trefoil exec` finds the driver by its place relative to the command.
INSTALLED_COMMAND = $(PREFIX)/bin/trefoil
INSTALLED_DRIVER = $(PREFIX)/lib/trefoil
COMPLETIONS := bash:bash-completion/completions/trefoil zsh:zsh/site-functions/_trefoil \
	fish:fish/vendor_completions.d/trefoil.fish
INSTALL_INPUT := install -D -m 644 /dev/stdin

.PHONY: install uninstall

# Under sudo nothing is built: root may lack Go, and would leave files that the user cannot replace.
install: $(if $(SUDO_USER),,all)
	@case "$(PREFIX)" in /*) ;; *) echo "PREFIX must be an absolute path, not '$(PREFIX)'" >&2; exit 1;; esac
	@[ -e build/trefoil ] && [ -e $(ICD) ] || { echo "run make before sudo make install" >&2; exit 1; }
	install -D build/trefoil "$(DESTDIR)$(INSTALLED_COMMAND)"
	install -D -m 644 -t "$(DESTDIR)$(INSTALLED_DRIVER)" $(ICD) $(ICD_OUT)/$(ICD_DRIVER)
	set -e; for entry in $(COMPLETIONS); do \
		script=$$(build/trefoil completion $${entry%:*}); \
		printf '%s\n' "$$script" | $(INSTALL_INPUT) "$(DESTDIR)$(PREFIX)/share/$${entry#*:}"; \
	done
ifneq ($(VENDORS),)
	@echo "$(INSTALLED_DRIVER)/libtrefoil.so" | $(INSTALL_INPUT) "$(DESTDIR)$(VENDORS)/trefoil.icd" || \
		{ echo "cannot register the driver in $(VENDORS): use sudo, or VENDORS= to do without" >&2; exit 1; }
endif

# A registration that names another installation's driver stays.
uninstall:
	rm -f "$(DESTDIR)$(INSTALLED_COMMAND)"
	rm -f "$(DESTDIR)$(INSTALLED_DRIVER)/libtrefoil.so" "$(DESTDIR)$(INSTALLED_DRIVER)/$(ICD_DRIVER)"
	[ ! -d "$(DESTDIR)$(INSTALLED_DRIVER)" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(INSTALLED_DRIVER)"
	for entry in $(COMPLETIONS); do rm -f "$(DESTDIR)$(PREFIX)/share/$${entry#*:}"; done
	! grep -qsxF "$(INSTALLED_DRIVER)/libtrefoil.so" "$(DESTDIR)$(VENDORS)/trefoil.icd" || rm "$(DESTDIR)$(VENDORS)/trefoil.icd"
