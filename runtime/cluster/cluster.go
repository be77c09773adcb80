// Package cluster runs a private PostgreSQL server, such as the demo's. It listens
// on loopback only, behind a generated password.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// Cluster is a folder of PostgreSQL data, and the server that runs on it.
type Cluster struct {
	binaries string
	dir      string
	port     int
	password string
	account  *syscall.Credential
	server   *server
}

// Open returns the cluster in the folder dir, and creates it if there is none. It uses
// the installed PostgreSQL, or the one in the folder that CINDEX_PG_BIN names.
func Open(ctx context.Context, dir string) (c *Cluster, err error) {
	c = &Cluster{dir: dir}
	if c.binaries, err = findBinaries(ctx); err != nil {
		return nil, err
	}
	if c.account, err = serverAccount(); err != nil {
		return nil, err
	}
	password, err := os.ReadFile(c.passwordPath())
	if c.password = string(password); errors.Is(err, fs.ErrNotExist) {
		err = c.initialize(ctx)
	}
	return c, err
}

// Start returns once the server accepts connections. The context bounds the start only.
// Settings are server parameters. A cluster keeps the port of its first start.
func (c *Cluster) Start(ctx context.Context, settings map[string]string) error {
	all := map[string]string{"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "max_connections": "200"}
	maps.Copy(all, settings)
	if c.port != 0 {
		return c.launch(ctx, all)
	}
	return c.launchOnFreePort(ctx, all)
}

// Stop is PostgreSQL's immediate shutdown, which writes no checkpoint. Stopping twice is harmless.
func (c *Cluster) Stop() {
	if c.server == nil {
		return
	}
	_ = c.server.process.Signal(syscall.SIGQUIT) // Fails only when it has already ended.
	<-c.server.exited
	c.server = nil
}

// URL connects to the database postgres as the superuser. It holds the password.
func (c *Cluster) URL() string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", c.password, c.port)
}

func (c *Cluster) dataDir() string      { return filepath.Join(c.dir, "data") }
func (c *Cluster) logPath() string      { return filepath.Join(c.dir, "server.log") }
func (c *Cluster) passwordPath() string { return filepath.Join(c.dir, "password") }

func (c *Cluster) initialize(ctx context.Context) error {
	c.password = rand.Text()
	err := errors.Join(
		os.WriteFile(c.passwordPath(), []byte(c.password), 0o600),
		handOver(c.passwordPath(), c.account),
		handOver(c.dir, c.account),
	)
	if err != nil {
		return fmt.Errorf("prepare %s: %w", c.dir, err)
	}
	out, err := c.command(ctx, "initdb", "--pgdata", c.dataDir(), "--username=postgres", "--pwfile", c.passwordPath(),
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		// The password's file is what marks the folder as a cluster.
		err = errors.Join(err, os.Remove(c.passwordPath()))
		return fmt.Errorf("initdb in %s (set TMPDIR to use another folder): %w\n%s", c.dir, err, out)
	}
	return nil
}

// launchOnFreePort tries a few ports, because another program can take one
// between our finding it free and the server binding it.
func (c *Cluster) launchOnFreePort(ctx context.Context, settings map[string]string) (err error) {
	for range 3 {
		if c.port, err = freePort(); err != nil {
			return err
		}
		if err = c.launch(ctx, settings); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
