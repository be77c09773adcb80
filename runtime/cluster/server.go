package cluster

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	startTimeout = 2 * time.Minute
	pollInterval = 20 * time.Millisecond
	logTailBytes = 2000
)

// server is one run of the postgres process.
type server struct {
	process *os.Process
	exited  chan struct{}
}

// launch starts the server and waits until it accepts connections.
func (c *Cluster) launch(ctx context.Context, settings map[string]string) error {
	log, err := os.Create(c.logPath())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	args := []string{"-D", c.dataDir(), "-p", strconv.Itoa(c.port)}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", name+"="+settings[name])
	}
	cmd := c.command(context.WithoutCancel(ctx), "postgres", args...)
	cmd.Stdout, cmd.Stderr = log, log
	if c.server, err = spawn(cmd); err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	if err := c.awaitReady(ctx); err != nil {
		c.Stop()
		return err
	}
	return nil
}

func (c *Cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(c.binaries, program), args...)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.SysProcAttr = processAttributes(c.account)
	return cmd
}

// spawn holds one thread for the life of the process, because Linux sends the
// parent-death signal when the starting thread ends.
func spawn(cmd *exec.Cmd) (*server, error) {
	started, exited := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // The log says why it ended.
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return &server{process: cmd.Process, exited: exited}, nil
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, c.URL())
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-c.server.exited:
			return fmt.Errorf("PostgreSQL stopped while starting:\n%s", c.logTail())
		case <-ctx.Done():
			return fmt.Errorf("wait for PostgreSQL: %w (%w)", ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}

func (c *Cluster) logTail() string {
	log, err := os.ReadFile(c.logPath())
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-logTailBytes):])
}
