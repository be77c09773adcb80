package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
)

// StartReplica copies the cluster and starts the copy as a streaming replica, with further settings.
func (c *Cluster) StartReplica(ctx context.Context, settings map[string]string) (*Cluster, error) {
	// The folder may hold only links to the server, and pg_basebackup lies beside the real one.
	server, err := filepath.EvalSymlinks(filepath.Join(c.binaries, "postgres"))
	if err != nil {
		return nil, err
	}
	replica := &Cluster{binaries: filepath.Dir(server), password: c.password, account: c.account, settings: maps.Clone(c.settings)}
	maps.Copy(replica.settings, settings)
	if replica.dir, err = os.MkdirTemp("", "cindex-replica-"); err != nil {
		return nil, fmt.Errorf("create a folder for the replica: %w", err)
	}
	if err = replica.copyFrom(ctx, c); err == nil {
		err = replica.launchOnFreePort(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, replica.Close())
	}
	return replica, nil
}

func (c *Cluster) copyFrom(ctx context.Context, primary *Cluster) error {
	if err := handOver(c.dir, c.account); err != nil {
		return err
	}
	source := fmt.Sprintf("host=127.0.0.1 port=%d user=postgres sslmode=disable", primary.port)
	backup := c.command(ctx, "pg_basebackup", "--dbname", source, "--pgdata", c.dataDir(),
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	backup.Env = append(backup.Env, "PGPASSWORD="+primary.password)
	if out, err := backup.CombinedOutput(); err != nil {
		return fmt.Errorf("pg_basebackup: %w\n%s", err, out)
	}
	return nil
}
