package serve_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const consoleIous = `
name = "ious"
source = "lifecycle"
version = 2
on_error = "skip"
where = '.template_fqn == "app:Main:Iou"'

[select]
owner = 'party(.payload.owner)'
note = '.payload.note'
amount = 'decimal(.payload.amount)'
serial = 'int(.payload.serial)'
at = 'time(.payload.at)'

[rollups.hourly]
group_by = ["owner", "note"]
bucket = { column = "at", every = "1h" }
values = { total = "sum(amount)" }
visible_to = "owner"

[rollups.balances]
group_by = ["owner"]
values = { total = "sum(amount)" }
visible_to = "owner"
`

var (
	assetLink = regexp.MustCompile(`(?:"console/|from '\./)([\w.]+)`)
	mediaType = map[string]string{"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
)

func TestConsoleRoutes(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Install(consoleIous)
	server := p.ServeAuth()

	t.Run("the page and all that it links need no token", func(t *testing.T) {
		seen := map[string]bool{}
		followAssets(t, server, "/", "text/html", seen)
		if !seen["schema.js"] || !seen["theme.css"] {
			t.Errorf("the links lead only to %v", seen)
		}
	})
	t.Run("an unchanged file is not sent again", func(t *testing.T) {
		tag := http.Header{"If-None-Match": {server.Get("/").Header.Get("ETag")}}
		expect(t, server.Do(http.MethodGet, "/", "", tag), http.StatusNotModified, "")
	})
	t.Run("anything else is a problem", func(t *testing.T) {
		for _, path := range []string{"/nothing", "/console/", "/console/nothing.js", "/console/index.html", "/console/..%2Fconsole.go"} {
			expect(t, server.Get(path), http.StatusNotFound, `"code":"not_found"`)
		}
		expect(t, server.Post("/", "{}"), http.StatusMethodNotAllowed, `"code":"method_not_allowed"`)
	})
	t.Run("generated SQL is for operators", func(t *testing.T) {
		operator := server.AsOperator()
		expect(t, operator.Get("/v1/indexes/ious/sql"), http.StatusOK, "CREATE OR REPLACE FUNCTION cindex_internal.ious_")
		expect(t, operator.Get("/v1/indexes/iou/sql"), http.StatusNotFound, "unknown_index")
		expect(t, operator.Get("/v1/indexes/%00/sql"), http.StatusNotFound, "unknown_index")
		expect(t, server.As("alice").Get("/v1/indexes/ious/sql"), http.StatusForbidden, "operator_required")
		expect(t, server.Get("/v1/indexes/ious/sql"), http.StatusUnauthorized, "token_required")
	})
}

func followAssets(t *testing.T, server *harness.Server, path, kind string, seen map[string]bool) {
	answer := server.Get(path)
	policy := answer.Header.Get("Content-Security-Policy")
	if answer.Status != http.StatusOK || !strings.HasPrefix(answer.Header.Get("Content-Type"), kind) || answer.Header.Get("X-Content-Type-Options") != "nosniff" ||
		!strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") || strings.Contains(policy, "unsafe") {
		t.Errorf("%s: %d with %v", path, answer.Status, answer.Header)
	}
	for _, link := range assetLink.FindAllStringSubmatch(answer.Body, -1) {
		if name := link[1]; !seen[name] {
			seen[name] = true
			_, extension, _ := strings.Cut(name, ".")
			followAssets(t, server, "/console/"+name, mediaType[extension], seen)
		}
	}
}
