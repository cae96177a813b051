//go:build tools

package main

import "testing"

func TestScriptsWithDrivers(t *testing.T) { runScripts(t, "testdata/drivers") }
