package serve_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestStatementsDoNotGrowWithRows(t *testing.T) {
	t.Parallel()
	p := harness.New(t, coinLedger)
	var events []harness.Event
	for i := range 50 {
		events = append(events, mint(fmt.Sprint("n", i), "dave", "1"), exerciseCoin(fmt.Sprint("n", i), "Many"))
	}
	p.Ingest(harness.Tx(5, events...))
	p.Run("refresh")
	executed := relay(t, p)
	server := p.Serve()
	statements := func(rows int) int64 {
		before := executed.Load()
		got := ask(server, fmt.Sprintf(`{coins(first:%d,filter:{owner:{eq:"dave"}}){nodes{choices{nodes{coin{nodes{choices{nodes{choice}}}}}}}}}`, rows), "").Body
		if strings.Count(got, "Many") != rows {
			t.Fatalf("want %d rows, got %s", rows, got)
		}
		return executed.Load() - before
	}
	statements(1) // It fills the caches.
	if few, many := statements(2), statements(50); few == 0 || many != few {
		t.Errorf("2 rows took %d statements, and 50 took %d", few, many)
	}
}

// relay routes the project's connections through a port that counts the statements executed.
func relay(t *testing.T, p *harness.Project) *atomic.Int64 {
	config, err := pgconn.ParseConfig(p.URL)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p.URL = fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", url.UserPassword(config.User, config.Password), listener.Addr(), config.Database)
	executed := new(atomic.Int64)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go forward(client, config, executed)
		}
	}()
	return executed
}

func forward(client net.Conn, config *pgconn.Config, executed *atomic.Int64) {
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	server, err := net.Dial(network, address)
	if err != nil {
		_ = client.Close()
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	// The first message has a length, and each later one a type before that.
	for header := make([]byte, 4); err == nil; header = make([]byte, 5) {
		if _, err := io.ReadFull(client, header); err != nil {
			return
		}
		if header[0] == 'E' {
			executed.Add(1)
		}
		if _, err = server.Write(header); err == nil {
			_, err = io.CopyN(server, client, int64(binary.BigEndian.Uint32(header[len(header)-4:]))-4)
		}
	}
}
