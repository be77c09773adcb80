package harness

import (
	"context"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
)

// Network is a proxy on loopback between cindex and the project's database, which can fail as networks do.
type Network struct {
	// URL connects as cindex's role, through the proxy.
	URL string

	down atomic.Bool
	// era counts the calls of Silence. A connection carries data only in the era in which it was opened.
	era atomic.Int64
}

// Network starts one that lasts as long as the test.
func (p *Project) Network() *Network {
	address, err := url.Parse(p.URL)
	must(p.t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(p.t, err)
	database := address.Host
	address.Host = listener.Addr().String()
	n := &Network{URL: address.String()}
	var running sync.WaitGroup
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", database)
			if err != nil || n.down.Load() {
				closeAll(client, server)
				continue
			}
			era := n.era.Load()
			context.AfterFunc(p.t.Context(), func() { closeAll(client, server) })
			running.Go(func() { n.carry(era, client, server) })
			running.Go(func() { n.carry(era, server, client) })
		}
	})
	p.t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return n
}

// SetDown has new connections closed at once, or no longer.
func (n *Network) SetDown(down bool) { n.down.Store(down) }

// Silence drops whatever the open connections carry from now on, and tells neither end. New connections work.
func (n *Network) Silence() { n.era.Add(1) }

func (n *Network) carry(era int64, from, to net.Conn) {
	for buffer := make([]byte, 32<<10); ; {
		size, err := from.Read(buffer)
		if n.era.Load() == era {
			if _, failure := to.Write(buffer[:size]); err != nil || failure != nil {
				closeAll(from, to)
			}
		}
		if err != nil {
			return
		}
	}
}

func closeAll(conns ...net.Conn) {
	for _, conn := range conns {
		if conn != nil {
			_ = conn.Close()
		}
	}
}
