package query

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

const (
	breadthLifetime = 30 * time.Second
	maxBreadths     = 1 << 14
	// maxMerged bounds the audiences that are merged. Each is a scan to start for every page, and a part of a plan to keep.
	maxMerged = 16
)

var (
	//go:embed breadth.sql
	breadthSQL string
	//go:embed indexed.sql
	indexedSQL string
)

// breadth says how a scope's rows of one generation are best found. An outdated one costs time, and changes no page.
type breadth struct {
	// indexed is set once the generation has its database indexes. Until then the rest is zero.
	indexed bool
	// merged is how many audiences to merge for ledger order: at least those of the scope, or zero if it has too many or hides none.
	// It is a power of two, so that scopes share their statements.
	merged int
	// narrow is set when the scope holds so few rows that sorting them all beats scanning in order.
	narrow bool
}

// breadths remembers the breadth of each scope for a while.
type breadths struct {
	known *lru.Cache[breadthKey, measured]
}

type breadthKey struct {
	generation int
	scope      [sha256.Size]byte
}

type measured struct {
	breadth
	expires time.Time
}

// batcher is a pool or a transaction.
type batcher interface {
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
}

func newBreadths() *breadths {
	known, _ := lru.New[breadthKey, measured](maxBreadths) // It fails only for a size below 1.
	return &breadths{known: known}
}

func keyOf(index *catalog.Index, scope Scope) breadthKey {
	key := breadthKey{generation: index.Generation}
	if scope.limits(index) {
		key.scope = sha256.Sum256(fmt.Appendf(nil, "%q%q", scope.parties, scope.observers))
	}
	return key
}

func (c *breadths) of(ctx context.Context, db batcher, index *catalog.Index, scope Scope) (breadth, error) {
	if !index.HoldsRecords() {
		return breadth{}, nil
	}
	key := keyOf(index, scope)
	if known, _ := c.known.Get(key); time.Now().Before(known.expires) {
		return known.breadth, nil
	}
	found, err := measure(ctx, db, index, scope)
	if err == nil {
		c.known.Add(key, measured{found, time.Now().Add(breadthLifetime)})
	}
	return found, err
}

// forget is for a scope that may have gained audiences.
func (c *breadths) forget(index *catalog.Index, scope Scope) { c.known.Remove(keyOf(index, scope)) }

func measure(ctx context.Context, db batcher, index *catalog.Index, scope Scope) (found breadth, err error) {
	var batch pgx.Batch
	batch.Queue(settingsSQL, settings(scope, planOnce, true)...)
	batch.Queue(indexedSQL, index.Generation).QueryRow(func(row pgx.Row) error { return row.Scan(&found.indexed) })
	var audiences int
	var all bool
	if scope.limits(index) {
		sql := strings.NewReplacer("{generation}", strconv.Itoa(index.Generation), "{audiences}", audiencesOf(index), "{view}", internalName(index.Objects.Rows))
		batch.Queue(sql.Replace(breadthSQL), maxMerged).QueryRow(func(row pgx.Row) error { return row.Scan(&audiences, &all, &found.narrow) })
	}
	if err := db.SendBatch(ctx, &batch).Close(); err != nil || !found.indexed {
		return breadth{}, err
	}
	if scope.limits(index) && audiences <= maxMerged && !all {
		found.merged = 1 << bits.Len(uint(max(audiences, 1)-1))
	}
	return found, nil
}
