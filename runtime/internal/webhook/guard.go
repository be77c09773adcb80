package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"
)

const dialTimeout = 5 * time.Second

var (
	errNotPublic = errors.New("the address is not public: list the destination in [webhooks] allow if it is meant")
	errNotHTTPS  = errors.New("the URL must start with https://, unless its host is listed in [webhooks] allow")

	publicOnly = ssrf.New()
)

// guard decides where a webhook may go.
type guard struct {
	// names and ranges are the allow list.
	names  []string
	ranges []netip.Prefix

	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	connect func(ctx context.Context, network, address string) (net.Conn, error)
}

// newGuard takes host names, addresses and CIDR ranges.
func newGuard(allow []string) (*guard, error) {
	g := &guard{resolve: net.DefaultResolver.LookupNetIP, connect: (&net.Dialer{Timeout: dialTimeout}).DialContext}
	for _, entry := range allow {
		if address, err := netip.ParseAddr(entry); err == nil {
			g.ranges = append(g.ranges, netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen()))
		} else if prefix, err := netip.ParsePrefix(entry); err == nil {
			g.ranges = append(g.ranges, prefix)
		} else if entry == "" || strings.ContainsAny(entry, ":/*@ ") {
			return nil, errors.New("[webhooks] allow takes host names, addresses and ranges such as 10.0.0.0/8, with no scheme, port or wildcard")
		} else {
			g.names = append(g.names, canonicalHost(entry))
		}
	}
	return g, nil
}

func canonicalHost(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

func (g *guard) named(host string) bool { return slices.Contains(g.names, canonicalHost(host)) }

func (g *guard) listed(address netip.Addr) bool {
	return slices.ContainsFunc(g.ranges, func(r netip.Prefix) bool { return r.Contains(address) })
}

// permit judges one address of a host.
func (g *guard) permit(scheme, host string, address netip.Addr) error {
	switch {
	case g.named(host) || g.listed(address):
		return nil
	case scheme != "https":
		return errNotHTTPS
	case publicOnly.SafeAddr(address) != nil:
		return errNotPublic
	}
	return nil
}

// parse refuses a URL that no answer of the resolver could make acceptable. Its errors never quote the URL.
func (g *guard) parse(text string) (*url.URL, error) {
	target, err := url.Parse(text)
	if err != nil || target.Hostname() == "" || target.Scheme != "https" && target.Scheme != "http" {
		return nil, errors.New("the URL is malformed: it looks like https://app.example.com/events")
	}
	host := target.Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return target, g.permit(target.Scheme, host, address.Unmap())
	}
	if target.Scheme != "https" && !g.named(host) && len(g.ranges) == 0 {
		return nil, errNotHTTPS
	}
	return target, nil
}

// dial connects to the very address that it has judged, so a name cannot change its answer in between.
func (g *guard) dial(ctx context.Context, scheme, hostPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := g.resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	failure := fmt.Errorf("%s has no address", host)
	for _, address := range addresses {
		address = address.Unmap()
		if failure = g.permit(scheme, host, address); failure != nil {
			continue
		}
		var conn net.Conn
		if conn, failure = g.connect(ctx, "tcp", net.JoinHostPort(address.String(), port)); failure == nil {
			return conn, nil
		}
	}
	return nil, failure
}
