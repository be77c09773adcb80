package pg

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	// A read or a write that has lasted for firstLook is looked into, and then less often, down to once in lastLook.
	firstLook, lastLook = 3 * time.Second, 12 * time.Second
	// inFlight is how long an answer that the server has sent may take to arrive.
	inFlight = time.Second
)

var errSilent = errors.New("the connection went silent")

// A socket ends a wait that no answer will end. A statement may rightly run for hours, so there is no fixed
// deadline: the socket asks whether the server is still at work. TCP's keepalives cannot tell, since a proxy answers them.
type socket struct {
	net.Conn
	// waiting is how many reads and writes are under way, and steps how many have begun or ended.
	waiting, steps atomic.Int64
	silent         atomic.Bool
	open           context.Context
	end            context.CancelFunc
}

func dialSockets(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		s := &socket{Conn: conn}
		s.open, s.end = context.WithCancel(context.WithoutCancel(ctx))
		return s, nil
	}
}

// socketOf is given a connection that dialSockets made.
func socketOf(conn *pgx.Conn) *socket {
	raw := conn.PgConn().Conn()
	if encrypted, ok := raw.(*tls.Conn); ok {
		raw = encrypted.NetConn()
	}
	return raw.(*socket)
}

func (s *socket) Read(data []byte) (int, error)  { return s.wait("read", s.Conn.Read, data) }
func (s *socket) Write(data []byte) (int, error) { return s.wait("write", s.Conn.Write, data) }

func (s *socket) Close() error {
	s.end()
	return s.Conn.Close()
}

func (s *socket) wait(name string, transfer func([]byte) (int, error), data []byte) (int, error) {
	s.steps.Add(1)
	s.waiting.Add(1)
	n, err := transfer(data)
	s.waiting.Add(-1)
	s.steps.Add(1)
	if err != nil && s.silent.Load() {
		err = &net.OpError{Op: name, Net: s.RemoteAddr().Network(), Addr: s.RemoteAddr(), Err: errSilent}
	}
	return n, err
}

// awaitSilence returns true once the socket waits for a server that is not at work for it, and false once it is closed.
func (s *socket) awaitSilence(atWork func(context.Context) bool) bool {
	for pause := firstLook; ; {
		steps := s.steps.Load()
		stuckAfter := func(length time.Duration) bool {
			return pace.Wait(s.open, length) && s.waiting.Load() > 0 && s.steps.Load() == steps
		}
		switch {
		case s.open.Err() != nil:
			return false
		case !stuckAfter(pause):
			pause = firstLook
		case atWork(s.open):
			pause = min(2*pause, lastLook)
		case stuckAfter(inFlight):
			return true
		}
	}
}

// abandon fails the reads and writes that are under way.
func (s *socket) abandon() {
	s.silent.Store(true)
	_ = s.Close() // Nothing more can be done with it.
}
