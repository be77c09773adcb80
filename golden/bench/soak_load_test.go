package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var soakClient = &http.Client{Timeout: lagLimit, Transport: &http.Transport{MaxIdleConnsPerHost: soakQueryRate}}

// queries are asked in turn: the newest rows of each index, and the rollups.
var queries = []struct{ table, body string }{
	{"holdings", newest}, {"cc_holdings", newest}, {subscribed, newest}, {"fees_burned", newest},
	{"balances", `{"limit": 20}`}, {"top_holders", `{"sort": ["-cc"], "limit": 10}`},
}

const newest = `{"sort": ["-_offset"], "limit": 20}`

// write keeps `cindex ingest synthetic` running as a service manager would, starting it again if it ends.
func (s *soak) write(ctx context.Context) {
	for ctx.Err() == nil {
		var log strings.Builder
		writer := s.project.Command(harness.Binary(s.t), "ingest", "synthetic", "--follow",
			"--rate", strconv.Itoa(transactionRate), "--pqs-schema", harness.Schema)
		writer.Env, writer.Stderr = append(writer.Env, "CINDEX_PQS_URL="+s.project.Owner.URL), &log
		if err := writer.Start(); err != nil {
			s.t.Errorf("start the writer: %v", err)
			return
		}
		release := context.AfterFunc(ctx, func() { _ = writer.Process.Signal(os.Interrupt) })
		err := writer.Wait()
		release()
		s.tally.record(time.Now(), func(f *figures, steady bool) {
			if f.writerStarts++; steady {
				s.t.Errorf("the writer ended in steady time: %v\n%s", err, &log)
			}
		})
		time.Sleep(250 * time.Millisecond)
	}
}

// ask sends queries on schedule, however slow the answers are.
func (s *soak) ask(ctx context.Context) {
	var asking sync.WaitGroup
	defer asking.Wait()
	for n := 0; ctx.Err() == nil; n++ {
		time.Sleep(time.Until(s.start.Add(time.Duration(n) * time.Second / soakQueryRate)))
		query := queries[n%len(queries)]
		asking.Go(func() {
			began := time.Now()
			answer, err := s.request(http.MethodPost, "/query/"+query.table, query.body)
			if err == nil && !strings.Contains(answer, `"documents":[{`) {
				err = fmt.Errorf("%s gave no rows: %s", query.table, answer)
			}
			s.tally.record(began, func(f *figures, steady bool) {
				switch {
				case steady && err == nil:
					f.answered++
				case steady:
					f.failed, f.firstFailure = f.failed+1, cmp.Or(f.firstFailure, err)
				case err != nil:
					f.excused++
				}
			})
		})
	}
}

// request returns the body of a successful answer from the server that is running.
func (s *soak) request(method, path, body string) (string, error) {
	url := s.server.url.Load()
	if url == nil {
		return "", errors.New("cindex is stopped")
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, *url+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := soakClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s %s", method, path, response.Status, answer)
	}
	return string(answer), err
}
