//go:build !cgo || darwin

package check

// Script accepts anything: the parser needs cgo, and does not compile on recent macOS.
func Script(string) error { return nil }
