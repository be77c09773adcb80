package catalog

import (
	"context"
	"errors"
	"sync"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Cache remembers the indexes that have been asked for. Nothing in it expires:
// a reader checks Revision in the statement that reads the rows, and calls
// Reload when it differs. It is safe for concurrent use.
type Cache struct {
	db      pg.Querier
	indexes sync.Map // name → *Index
}

// NewCache returns an empty cache over db.
func NewCache(db pg.Querier) *Cache { return &Cache{db: db} }

// Lookup returns the index as it was last seen, or ErrUnknown.
func (c *Cache) Lookup(ctx context.Context, name string) (*Index, error) {
	if index, ok := c.indexes.Load(name); ok {
		return index.(*Index), nil
	}
	return c.Reload(ctx, name)
}

// Reload returns the index as it is now, or ErrUnknown.
func (c *Cache) Reload(ctx context.Context, name string) (*Index, error) {
	index, err := one(ctx, c.db, name)
	switch {
	case err == nil:
		c.indexes.Store(name, index)
	case errors.Is(err, ErrUnknown):
		c.indexes.Delete(name)
	}
	return index, err
}
