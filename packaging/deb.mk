# A Debian package of what `make install` installs, written to DEB_OUT.
DEB_OUT ?= build
DEB_ROOT = $(abspath $(DEB_OUT))/deb-root

.PHONY: deb

# Debian's zsh reads vendor-completions. The C library must be as new as the one linked against.
deb: all
	rm -rf "$(DEB_ROOT)"
	install -d "$(DEB_ROOT)" "$(DEB_ROOT)/DEBIAN"
	$(MAKE) -o all install DESTDIR="$(DEB_ROOT)" PREFIX=/usr VENDORS=/etc/OpenCL/vendors
	mv "$(DEB_ROOT)/usr/share/zsh/site-functions" "$(DEB_ROOT)/usr/share/zsh/vendor-completions"
	strip --strip-unneeded "$(DEB_ROOT)/usr/bin/trefoil" "$(DEB_ROOT)"/usr/lib/trefoil/*.so
	install -D -m 644 LICENSE "$(DEB_ROOT)/usr/share/doc/trefoil/copyright"
	install -m 644 -t "$(DEB_ROOT)/usr/share/doc/trefoil" docs/*.md
	sed -e "s/@VERSION@/$$(build/trefoil --version | awk '{print $$NF}')/" \
		-e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" \
		-e "s/@LIBC@/$$(getconf GNU_LIBC_VERSION | awk '{print $$NF}')/" \
		-e "s/@SIZE@/$$(du -sk --apparent-size "$(DEB_ROOT)" | cut -f1)/" \
		packaging/control > "$(DEB_ROOT)/DEBIAN/control"
	dpkg-deb --root-owner-group -Zgzip --build "$(DEB_ROOT)" "$(DEB_OUT)"
	rm -rf "$(DEB_ROOT)"
