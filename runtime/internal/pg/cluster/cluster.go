// Package cluster runs a private, throwaway PostgreSQL server for the demo and
// for tests. It listens on loopback only, behind a generated password.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// Options tunes a cluster.
type Options struct {
	// Durable keeps fsync on.
	Durable bool
	// Settings are server parameters. They override the cluster's own.
	Settings map[string]string
}

// Cluster is a running server and the temporary folder that holds its data.
type Cluster struct {
	binaries string
	dir      string
	port     int
	password string
	account  *syscall.Credential
	settings map[string]string

	mu     sync.Mutex
	server *server
}

// Start creates a cluster and returns once it accepts connections. The context
// bounds the start only; the server runs until Close.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	c := &Cluster{password: rand.Text(), settings: serverSettings(options)}
	var err error
	if c.binaries, err = findBinaries(ctx); err != nil {
		return nil, err
	}
	if c.account, err = serverAccount(); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "cindex-postgres-"); err != nil {
		return nil, fmt.Errorf("create a folder for PostgreSQL: %w", err)
	}
	if err = c.initialize(ctx); err == nil {
		err = c.launchOnFreePort(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// URL connects to the database postgres as the superuser. It holds the password.
func (c *Cluster) URL() string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", c.password, c.port)
}

// Restart stops the server as a crash would, and starts it on the same port.
func (c *Cluster) Restart(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
	return c.launch(ctx)
}

// Close stops the server and deletes its data. Closing twice is harmless.
func (c *Cluster) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
	return os.RemoveAll(c.dir)
}

func (c *Cluster) dataDir() string { return filepath.Join(c.dir, "data") }
func (c *Cluster) logPath() string { return filepath.Join(c.dir, "server.log") }

func serverSettings(options Options) map[string]string {
	settings := map[string]string{
		"listen_addresses":        "127.0.0.1",
		"unix_socket_directories": "",
		"max_connections":         "200",
	}
	if !options.Durable {
		settings["fsync"] = "off"
		settings["full_page_writes"] = "off"
	}
	maps.Copy(settings, options.Settings)
	return settings
}

func (c *Cluster) initialize(ctx context.Context) error {
	passwordFile := filepath.Join(c.dir, "password")
	err := errors.Join(
		os.WriteFile(passwordFile, []byte(c.password), 0o600),
		handOver(passwordFile, c.account),
		handOver(c.dir, c.account),
	)
	if err != nil {
		return fmt.Errorf("prepare %s: %w", c.dir, err)
	}
	out, err := c.command(ctx, "initdb", "--pgdata", c.dataDir(), "--username=postgres", "--pwfile", passwordFile,
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb in %s (set TMPDIR to use another folder): %w\n%s", c.dir, err, out)
	}
	return os.Remove(passwordFile)
}

// launchOnFreePort tries a few ports, because another program can take one
// between our finding it free and the server binding it.
func (c *Cluster) launchOnFreePort(ctx context.Context) (err error) {
	for range 3 {
		if c.port, err = freePort(); err != nil {
			return err
		}
		if err = c.launch(ctx); err == nil || ctx.Err() != nil {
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
