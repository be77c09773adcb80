package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	liveStreams = 10
	// liveGap shares no factor with a polling interval, so that commits fall on every phase of one.
	liveGap = 23 * time.Millisecond
	pings   = `name = "pings"
source = "lifecycle"
version = 2
where = '.template_fqn == "bench:Main:Ping"'
[select]
owner = 'party(.payload.owner)'
`
)

// liveEvents measures from just before a transaction is written to the source until a client
// has read its event from /v1/events/stream. So the figure includes the write and the refresh.
func liveEvents(t *testing.T, results *table) {
	ping := func(offset int) harness.Transaction {
		return harness.Tx(int64(offset), harness.Create("bench:Main:Ping", fmt.Sprint(offset), `{"owner": "alice"}`).SignedBy("alice"))
	}
	p := harness.New(t)
	p.Ingest(ping(1))
	p.Install(pings)
	p.Refresh()
	server, stop := p.ServeAuth().As("alice"), p.Follow(runtime.RefreshOptions{})
	written := make([]time.Time, min(max(*records/1000, 100), 500)**rounds)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var group errgroup.Group
	arrivals := make([][]time.Time, liveStreams)
	for i := range arrivals {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/v1/events/stream?index=pings", nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+server.Token())
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		group.Go(func() (err error) { arrivals[i], err = listen(response, len(written)); return err })
	}
	for i, tick := 0, time.Tick(liveGap); i < len(written); i++ {
		<-tick
		written[i] = time.Now()
		p.Ingest(ping(i + 2))
	}
	must(t, group.Wait())
	must(t, stop())
	var delays samples
	for _, stream := range arrivals {
		for i, at := range stream {
			delays = append(delays, at.Sub(written[i]))
		}
	}
	t.Logf("delay: median %s, p95 %s, most %s", delays.median(), delays.p95(), slices.Max(delays))
	results.milliseconds(fmt.Sprintf("commit to live event on %d streams, p95", liveStreams), delays.p95(), under(500))
}

// listen returns when each of the events came. They must have the offsets from 2 on.
func listen(response *http.Response, events int) (arrivals []time.Time, err error) {
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		data, ok := strings.CutPrefix(lines.Text(), "data: ")
		if !ok {
			continue
		}
		var event struct{ Offset int }
		if json.Unmarshal([]byte(data), &event) != nil || event.Offset != len(arrivals)+2 {
			return nil, fmt.Errorf("after %d events the stream gave %s", len(arrivals), data)
		}
		if arrivals = append(arrivals, time.Now()); len(arrivals) == events {
			return arrivals, nil
		}
	}
	return nil, fmt.Errorf("the stream (%s) ended after %d of %d events", response.Status, len(arrivals), events)
}
