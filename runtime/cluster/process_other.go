//go:build !linux

package cluster

import "syscall"

// processAttributes leaves the server in its parent's process group, so that
// Ctrl-C reaches it: there is no parent-death signal here.
func processAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account}
}
