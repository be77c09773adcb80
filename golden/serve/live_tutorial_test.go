package serve_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// TestTutorial runs the page's own configuration, cindex commands and URLs, on free ports.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page := harness.ReadFile(t, filepath.Join(harness.Root(t), "docs/tutorial.md"))
	p := harness.New(t, harness.NoStore)
	p.Env = append(p.Env, "WEBHOOK_SECRET="+secret, "CINDEX_PQS_URL="+p.Owner.URL)
	consumer := p.StartCommand(p.Command(goConsumer(t), "127.0.0.1:0"))
	config := regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(page)[1]
	p.WriteFile("cindex.toml", strings.Replace(config, "127.0.0.1:9000", addressOf(consumer), 1))
	p.WriteFile("filters/.keep", "")
	var server *harness.Server
	for _, line := range regexp.MustCompile(`(?m)^cindex (.*?)( &)?$`).FindAllStringSubmatch(page, -1) {
		if args := strings.Fields(line[1]); line[2] == "" {
			p.Run(args...)
		} else {
			server = p.ServerAt(addressOf(p.Start(append(args, "--listen", "127.0.0.1:0")...)))
		}
	}
	consumer.AwaitOutput("instrumentId")
	paths := regexp.MustCompile(`8080(/.*)'`).FindAllStringSubmatch(page, -1)
	if got := server.Get(paths[0][1]); strings.Count(got.Body, `"kind"`) != 2 {
		t.Errorf("%s: %d %s", paths[0][1], got.Status, got.Body)
	}
	if got := openPath(t, server, paths[1][1], "").next(); !strings.HasPrefix(got, "created ") {
		t.Errorf("%s began with %q", paths[1][1], got)
	}
}
