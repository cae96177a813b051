# The OpenCL driver: a C front that the ICD loader loads, and the Go part beside it.
ICD_OUT ?= build
ICD_DRIVER := libtrefoil-driver.so
ICD_CFLAGS := -std=gnu11 -O2 -Wall -Wextra -fPIC -fvisibility=hidden

# Preemption by signal would need the host's SIGURG. Stacks keep their size so that
# a host's handler finds room on them (see icdPrepareThread). C may pass any value as a pointer.
ICD_GODEBUG := asyncpreemptoff=1,gcshrinkstackoff=1,invalidptr=0
ICD_LDFLAGS := -X runtime.godebugDefault=$(ICD_GODEBUG) \
	-extldflags "-Wl,--wrap=sigaction,--version-script=$(CURDIR)/icd/driver/exports.map"

.PHONY: icd icd-driver
icd: $(ICD_OUT)/libtrefoil.so icd-driver

# Go knows what is out of date. Renaming leaves running programs their old file.
icd-driver:
	@mkdir -p $(ICD_OUT)/icd
	CGO_ENABLED=1 go build $(ICD_GOFLAGS) -tags icd -buildmode=c-shared -ldflags '$(ICD_LDFLAGS)' \
		-o $(ICD_OUT)/icd/driver.so ./icd/driver
	cp $(ICD_OUT)/icd/driver.so $(ICD_OUT)/icd/$(ICD_DRIVER)
	mv $(ICD_OUT)/icd/$(ICD_DRIVER) $(ICD_OUT)/$(ICD_DRIVER)

$(ICD_OUT)/icd/entries.h: icd/driver/roots.h icd/entries/main.go
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -E -P $< | go run ./icd/entries > $@.new
	mv $@.new $@

$(ICD_OUT)/libtrefoil.so: $(wildcard icd/front/*) $(ICD_OUT)/icd/entries.h icd/icd.mk
	$(CC) $(CPPFLAGS) $(ICD_CFLAGS) $(CFLAGS) -I$(ICD_OUT)/icd -DDRIVER_FILE='"$(ICD_DRIVER)"' -shared \
		-Wl,-Bsymbolic,-z,nodelete,--as-needed $(LDFLAGS) -o $@ $(filter %.c,$^) -ldl -lpthread -lm
