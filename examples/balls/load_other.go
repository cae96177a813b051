//go:build !linux

package main

import "errors"

func load(string, any, string) error { return errors.New("OpenGL sharing needs Linux") }
