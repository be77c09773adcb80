package http

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/munnerz/goautoneg"

	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

// The limits on exports. Each holds a connection and a snapshot. docs/http-api.md states them.
const (
	maxExports     = 6
	maxUserExports = 3
	exportTimeout  = 30 * time.Minute
)

// exportHeaders say what a page says beside its documents.
var exportHeaders = []string{"Cindex-Count", "Cindex-Offset", "Cindex-Time", "Cindex-History-From", "Cindex-As-Of", "Cindex-State", "Cindex-Rejected"}

// exportFormat is empty if the caller would as soon have a page.
func exportFormat(r *http.Request) query.Format {
	const page = "application/json"
	accepted := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	if chosen := goautoneg.Negotiate(accepted, []string{page, string(query.CSV), string(query.NDJSON)}); chosen != page {
		return query.Format(chosen)
	}
	return ""
}

// export returns an error only if the answer has not begun.
func (a *api) export(w http.ResponseWriter, r *http.Request, request query.Request, format query.Format) error {
	caller, name := access.From(r.Context()), r.PathValue("name")
	for quota, whose := range map[*live.Quota]string{a.exports: "", a.userExports: caller.Subject} {
		release, ok := quota.Take(whose)
		if !ok {
			return newProblem(http.StatusTooManyRequests, "too_many_exports", fmt.Sprintf("a server runs %d exports at once, and %d for one user: try again", maxExports, maxUserExports))
		}
		defer release()
	}
	ctx, cancel := context.WithTimeout(r.Context(), exportTimeout)
	defer cancel()
	export, err := a.reader.Export(ctx, caller.Scope, name, request)
	if err != nil {
		return err
	}
	defer export.Close(ctx)
	header, extension := w.Header(), map[query.Format]string{query.CSV: "csv", query.NDJSON: "ndjson"}[format]
	for i, value := range []*string{spelt(export.Count), spelt(export.Offset), export.Time, spelt(export.HistoryFrom), spelt(export.AsOf), &export.State, spelt(&export.Rejected)} {
		if value != nil {
			header.Set(exportHeaders[i], *value)
		}
	}
	for key, value := range map[string]string{
		"Content-Type": string(format) + "; charset=utf-8", "Content-Disposition": fmt.Sprintf(`attachment; filename="%s.%s"`, name, extension),
		"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
	} {
		header.Set(key, value)
	}
	if r.Method == http.MethodHead {
		return nil
	}
	out := patientWriter{w, http.NewResponseController(w)}
	if err := export.Write(ctx, out, format); err != nil {
		_ = a.problemFor(r, err) // It logs the cause.
		_ = out.control.Flush()
		// The connection breaks with no last chunk, which every HTTP client reports.
		panic(http.ErrAbortHandler)
	}
	return nil
}

func spelt(n *int64) *string {
	if n == nil {
		return nil
	}
	return new(strconv.FormatInt(*n, 10))
}

// patientWriter replaces the server's time-out for a whole answer with one for each write.
type patientWriter eventWriter

func (p patientWriter) Write(data []byte) (int, error) {
	if err := p.control.SetWriteDeadline(time.Now().Add(sendTimeout)); err != nil {
		return 0, err
	}
	return p.w.Write(data)
}
