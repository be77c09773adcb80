package pg

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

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

// socketOf is given a connection that dialSockets made, with or without TLS around it.
func socketOf(conn io.Writer) *socket {
	if encrypted, ok := conn.(*tls.Conn); ok {
		conn = encrypted.NetConn()
	}
	return conn.(*socket)
}

// A transfer is a Read or a Write.
type transfer func([]byte) (int, error)

func (t transfer) Read(data []byte) (int, error)  { return t(data) }
func (t transfer) Write(data []byte) (int, error) { return t(data) }

// watchedFrontend counts the waits of the protocol, not those of the socket, on which pgx can leave a read open while it is idle.
func watchedFrontend(r io.Reader, w io.Writer) *pgproto3.Frontend {
	s := socketOf(w)
	return pgproto3.NewFrontend(s.counted("read", r.Read), s.counted("write", w.Write))
}

func (s *socket) Close() error {
	s.end()
	return s.Conn.Close()
}

func (s *socket) counted(name string, move transfer) transfer {
	return func(data []byte) (int, error) {
		s.steps.Add(1)
		s.waiting.Add(1)
		n, err := move(data)
		s.waiting.Add(-1)
		s.steps.Add(1)
		if err != nil && s.silent.Load() {
			err = &net.OpError{Op: name, Net: s.RemoteAddr().Network(), Addr: s.RemoteAddr(), Err: errSilent}
		}
		return n, err
	}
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
