package cluster

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func query(t *testing.T, url, sql string) (answer string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	if err := conn.QueryRow(t.Context(), sql).Scan(&answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestLifeOfACluster(t *testing.T) {
	c, err := Start(t.Context(), Options{Settings: map[string]string{"work_mem": "7MB"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	url := c.URL()
	if got := query(t, url, "SELECT current_setting('work_mem') || current_setting('fsync')"); got != "7MBoff" {
		t.Errorf("settings = %s", got)
	}
	if _, err := pgx.Connect(t.Context(), strings.Replace(url, c.password, "wrong", 1)); err == nil {
		t.Error("a wrong password was accepted")
	}
	const startTime = "SELECT pg_postmaster_start_time()::text"
	before := query(t, url, startTime)
	if err := c.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	if query(t, url, startTime) == before {
		t.Error("the server did not restart")
	}
	if err := c.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(c.dir); !os.IsNotExist(err) {
		t.Errorf("the folder outlived Close: %v", err)
	}
}

func TestWrongBinariesFolderIsNamed(t *testing.T) {
	t.Setenv("CINDEX_PG_BIN", t.TempDir())
	if _, err := Start(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "CINDEX_PG_BIN") {
		t.Errorf("error = %v", err)
	}
}
