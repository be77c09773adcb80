package cluster

import "syscall"

// processAttributes has the kernel stop the server when its parent dies. That
// makes it safe to shield the server from Ctrl-C, so that clients stop first.
func processAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account, Setpgid: true, Pdeathsig: syscall.SIGQUIT}
}
