package pgtest

import (
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/cindex-project/cindex/runtime/cluster"
)

// Replica starts a streaming replica of the whole cluster, with further server
// parameters, and returns its host and port. It is removed when the test ends.
func Replica(t testing.TB, settings map[string]string) string {
	t.Helper()
	binaries := selectText(t, "SELECT setting FROM pg_config WHERE name = 'BINDIR'")
	// The server's account may not enter the test's own temporary folder.
	dir, err := os.MkdirTemp("", "cindex-replica-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, copyPrimary(binaries, dir))

	replica, err := cluster.Open(t.Context(), dir)
	must(t, err)
	all := maps.Clone(Settings)
	maps.Copy(all, settings)
	must(t, replica.Start(t.Context(), all))
	t.Cleanup(replica.Stop)
	address, err := url.Parse(replica.URL())
	must(t, err)
	return address.Host
}

// copyPrimary lays dir out as the primary's folder, with the same owner.
func copyPrimary(binaries, dir string) error {
	password, err := os.ReadFile(filepath.Join(primaryDir, "password"))
	if err != nil {
		return err
	}
	out, err := exec.Command(filepath.Join(binaries, "pg_basebackup"), "--dbname", primary.URL(), "--pgdata", filepath.Join(dir, "data"),
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest").CombinedOutput()
	if err != nil {
		return errors.Join(err, errors.New(string(out)))
	}
	info, err := os.Stat(primaryDir)
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "password"), password, 0o600)); err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, int(info.Sys().(*syscall.Stat_t).Uid), -1))
	})
}
