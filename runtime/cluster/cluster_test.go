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

func started(t *testing.T, dir string) *Cluster {
	t.Helper()
	c, err := Open(t.Context(), dir)
	if err == nil {
		err = c.Start(t.Context(), map[string]string{"work_mem": "7MB", "fsync": "off"})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Stop)
	return c
}

func TestLifeOfACluster(t *testing.T) {
	// The server's account may not enter the test's own temporary folder.
	dir, err := os.MkdirTemp("", "cindex-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	c := started(t, dir)
	url := c.URL()
	if got := query(t, url, "SELECT current_setting('work_mem') || current_setting('fsync')"); got != "7MBoff" {
		t.Errorf("settings = %s", got)
	}
	if _, err := pgx.Connect(t.Context(), strings.Replace(url, c.password, "wrong", 1)); err == nil {
		t.Error("a wrong password was accepted")
	}
	const startTime, identity = "SELECT pg_postmaster_start_time()::text", "SELECT system_identifier::text FROM pg_control_system()"
	before, id := query(t, url, startTime), query(t, url, identity)
	c.Stop()
	if err := c.Start(t.Context(), map[string]string{"fsync": "off"}); err != nil {
		t.Fatal(err)
	}
	if query(t, url, startTime) == before {
		t.Error("the server did not restart")
	}
	c.Stop()
	if query(t, started(t, dir).URL(), identity) != id {
		t.Error("opening the folder again made another cluster")
	}
}

func TestWrongBinariesFolderIsNamed(t *testing.T) {
	t.Setenv("CINDEX_PG_BIN", t.TempDir())
	if _, err := Open(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "CINDEX_PG_BIN") {
		t.Errorf("error = %v", err)
	}
}
