package query

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

const (
	breadthLifetime = 30 * time.Second
	maxBreadths     = 1 << 14
)

//go:embed breadth.sql
var breadthSQL string

// breadths remembers which scopes are narrow: those that hold so few of an index's rows that finding
// them all by reader beats scanning in order. An outdated answer costs time, and changes no page.
type breadths struct {
	pool  *pgxpool.Pool
	known *lru.Cache[breadthKey, breadth]
}

func newBreadths(pool *pgxpool.Pool) *breadths {
	known, _ := lru.New[breadthKey, breadth](maxBreadths) // It fails only for a size below 1.
	return &breadths{pool: pool, known: known}
}

type breadthKey struct {
	generation int
	readers    [sha256.Size]byte
}

type breadth struct {
	narrow  bool
	expires time.Time
}

func (c *breadths) narrow(ctx context.Context, index *catalog.Index, scope Scope, request Request) (bool, error) {
	equal, _ := sought(index, request.Filter)
	if !scope.limits(index) || index.RollupOf != "" || request.AsOf != nil || slices.Contains(equal, "_contract_id") {
		return false, nil
	}
	readers := scope.readers().text
	key := breadthKey{index.Generation, sha256.Sum256([]byte(readers))}
	if known, _ := c.known.Get(key); time.Now().Before(known.expires) {
		return known.narrow, nil
	}
	narrow, err := c.measure(ctx, index, readers)
	if err == nil {
		c.known.Add(key, breadth{narrow, time.Now().Add(breadthLifetime)})
	}
	return narrow, err
}

func (c *breadths) measure(ctx context.Context, index *catalog.Index, readers string) (narrow bool, err error) {
	var batch pgx.Batch
	batch.Queue(settingsSQL, settings(Scope{}, planEachTime, true)...)
	batch.Queue(strings.Replace(breadthSQL, "{view}", internalName(index.Objects.Rows), 1), index.Generation, readers).
		QueryRow(func(row pgx.Row) error { return row.Scan(&narrow) })
	err = c.pool.SendBatch(ctx, &batch).Close()
	return narrow, err
}
