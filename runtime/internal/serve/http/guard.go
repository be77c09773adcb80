package http

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// guard keeps web pages away from a server that asks for no token. A page on
// another site shows itself in Origin or Sec-Fetch-Site; one that has pointed
// its own name at 127.0.0.1 shows itself in Host.
func guard(next http.Handler, anyHost bool, origins []string) http.Handler {
	shared := sharing(origins).Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Origin")
		switch {
		case !anyHost && !isLocalHost(r.Host):
			detail := fmt.Sprintf("this server answers to localhost and loopback addresses, not to Host %.100q", r.Host)
			newProblem(http.StatusForbidden, "forbidden_host", detail).write(w)
		case slices.Contains(origins, r.Header.Get("Origin")):
			shared.ServeHTTP(w, r)
		case fromAnotherSite(r):
			detail := fmt.Sprintf("a page on another site may not call this server (Origin %.100q)", r.Header.Get("Origin"))
			newProblem(http.StatusForbidden, "forbidden_origin", detail).write(w)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func sharing(origins []string) *cors.Cors {
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedHeaders: []string{"*"},
		ExposedHeaders: append([]string{"ETag", "Retry-After", "WWW-Authenticate", "Content-Disposition"}, exportHeaders...),
		MaxAge:         600,
	})
}

func isLocalHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

// fromAnotherSite cannot rely on Host, which a proxy may have replaced. A page cannot forge Sec-Fetch-Site, but browsers send that only over HTTPS and
// to localhost. A page on another site can add X-Requested-With only after a preflight, which is refused. The console's own files hold no data.
func fromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if site == "same-origin" || site == "" && r.Method != http.MethodOptions && (r.Header.Get("X-Requested-With") != "" || strings.HasPrefix(r.URL.Path, "/console/")) {
		return false
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		return err != nil || parsed.Host == "" || !strings.EqualFold(parsed.Host, r.Host)
	}
	// A script or image tag sends no Origin. Following a link is harmless: the page cannot read the answer.
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}
