//go:build !linux

package icdhost

// Only the handlers of Linux are looked after.

func saveSignals() {}

func restoreSignals() {}

func checkSignals() {}
