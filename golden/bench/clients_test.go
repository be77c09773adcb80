package bench

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// client keeps its connections, as an application's would.
var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16, DisableCompression: true}}

// post returns the whole answer to a query.
func post(server *harness.Server, index, query string) ([]byte, error) {
	response, err := client.Post(server.URL+"/query/"+index, "application/json", strings.NewReader(query))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("POST /query/%s %s: %s: %s", index, query, response.Status, body)
	}
	return body, err
}

// connect opens a plain pgx connection as cindex's role.
func connect(t *testing.T, p *harness.Project) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), p.URL)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}
