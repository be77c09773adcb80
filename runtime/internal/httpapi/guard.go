package httpapi

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// guard keeps web pages away from a server that asks for no token. A page on
// another site shows itself in Origin or Sec-Fetch-Site; one that has pointed
// its own name at 127.0.0.1 shows itself in Host.
func guard(next http.Handler, anyHost bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !anyHost && !isLocalHost(r.Host):
			detail := fmt.Sprintf("this server answers to localhost and loopback addresses, not to Host %.100q", r.Host)
			newProblem(http.StatusForbidden, "forbidden_host", detail).write(w)
		case fromAnotherSite(r):
			detail := fmt.Sprintf("a page on another site may not call this server (Origin %.100q)", r.Header.Get("Origin"))
			newProblem(http.StatusForbidden, "forbidden_origin", detail).write(w)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLocalHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

func fromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		return err != nil || parsed.Host == "" || !strings.EqualFold(parsed.Host, r.Host)
	}
	// A script or image tag sends no Origin. Following a link is harmless: the page cannot read the answer.
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}
