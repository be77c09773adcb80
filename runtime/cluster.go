package runtime

import (
	"context"

	"github.com/cindex-project/cindex/runtime/internal/pg/cluster"
)

// ClusterOptions tunes a private cluster.
type ClusterOptions struct {
	// Durable keeps fsync on. Without it, data survives a crash of the server
	// but not of the machine.
	Durable bool
	// Settings are PostgreSQL server parameters, such as "shared_buffers".
	Settings map[string]string
}

// Cluster is a private PostgreSQL server in a temporary folder. It listens on
// a free loopback port, behind a generated password.
type Cluster struct{ cluster *cluster.Cluster }

// StartCluster starts a cluster from the installed PostgreSQL, or from the
// folder that CINDEX_PG_BIN names. The context bounds the start only.
func StartCluster(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	started, err := cluster.Start(ctx, cluster.Options(options))
	if err != nil {
		return nil, err
	}
	return &Cluster{started}, nil
}

// URL connects to the database postgres as the superuser. It holds the password.
func (c *Cluster) URL() string { return c.cluster.URL() }

// Restart stops the server as a crash would, and starts it on the same port.
func (c *Cluster) Restart(ctx context.Context) error { return c.cluster.Restart(ctx) }

// Close stops the server and deletes its data.
func (c *Cluster) Close() error { return c.cluster.Close() }

// StartReplica starts a streaming replica of the cluster, with further server parameters. Close it first.
func (c *Cluster) StartReplica(ctx context.Context, settings map[string]string) (*Cluster, error) {
	started, err := c.cluster.StartReplica(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &Cluster{started}, nil
}
