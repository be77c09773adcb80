package harness

import (
	"context"
	"maps"
	"sync"

	"github.com/cindex-project/cindex/runtime"
)

// openedDatabase is the runtime, with the parameters that it was opened with.
type openedDatabase struct {
	sync.Mutex
	database *runtime.Database
	params   map[string]string
}

// database opens the runtime on first use, and again when Params have changed.
func (p *Project) database() (*runtime.Database, error) {
	p.opened.Lock()
	defer p.opened.Unlock()
	if p.opened.database != nil && maps.Equal(p.opened.params, p.Params) {
		return p.opened.database, nil
	}
	params := maps.Clone(p.Params)
	database, err := runtime.Open(p.t.Context(), runtime.Options{URL: p.URL, Params: params, Logger: p.Logger})
	if err != nil {
		return nil, err
	}
	p.t.Cleanup(database.Close)
	p.opened.database, p.opened.params = database, params
	return database, nil
}

// Database returns the runtime, opened as cindex's role. It finds PQS's schema by itself.
func (p *Project) Database() *runtime.Database {
	p.t.Helper()
	database, err := p.database()
	must(p.t, err)
	return database
}

// Refresh brings the named indexes, or all of them, to the latest offset.
func (p *Project) Refresh(names ...string) {
	p.t.Helper()
	p.RefreshWith(runtime.RefreshOptions{Names: names})
}

// RefreshWith is Refresh with options.
func (p *Project) RefreshWith(options runtime.RefreshOptions) {
	p.t.Helper()
	must(p.t, p.TryRefresh(options))
}

// TryRefresh is RefreshWith that returns the error.
func (p *Project) TryRefresh(options runtime.RefreshOptions) error {
	return p.refresh(p.t.Context(), options)
}

func (p *Project) refresh(ctx context.Context, options runtime.RefreshOptions) error {
	database, err := p.database()
	if err != nil {
		return err
	}
	return database.Refresh(ctx, options)
}

// Follow keeps refreshing in the background, until stop is called or the test
// ends. Stop returns what the refresh returned.
func (p *Project) Follow(options runtime.RefreshOptions) (stop func() error) {
	p.t.Helper()
	p.Database() // Opened first, so that it is closed after the refresh has stopped.
	options.Follow = true
	ctx, cancel := context.WithCancel(p.t.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- p.refresh(ctx, options) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-stopped
	})
	p.t.Cleanup(func() { _ = stop() })
	return stop
}

// Statuses returns the status of every index.
func (p *Project) Statuses() []runtime.IndexStatus {
	p.t.Helper()
	status, err := p.Database().Status(p.t.Context())
	must(p.t, err)
	return status.Indexes
}

// Status returns the status of one index.
func (p *Project) Status(name string) runtime.IndexStatus {
	p.t.Helper()
	for _, index := range p.Statuses() {
		if index.Name == name {
			return index
		}
	}
	p.t.Fatalf("the status has no index %q", name)
	return runtime.IndexStatus{}
}
