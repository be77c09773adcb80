//go:build npm

package serve_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// generating copies the clients' sources to a folder with the schemas of the fees and all the examples. It returns what runs a script there, with a server in URL.
func generating(t *testing.T) (run func(script string) string) {
	p, folder := harness.New(t, feeLedger), t.TempDir()
	server := p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: "all", Indexes: []string{"fees"}, Start: "beginning"}}})
	p.WriteExamples()
	p.WriteFilters(feesFilter)
	must(t, os.CopyFS(folder, os.DirFS("testdata/generated")))
	for kind, file := range map[string]string{"openapi": "openapi.json", "graphql": "schema.graphql"} {
		must(t, os.WriteFile(filepath.Join(folder, file), []byte(p.Run("schema", kind, "filters").Stdout), 0o644))
	}
	return func(script string) string {
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Dir, shell.Env, shell.Stderr = folder, append(os.Environ(), "URL="+server.URL), t.Output()
		out, err := shell.Output()
		if err != nil {
			t.Fatalf("%s\n%v: %s", script, err, out)
		}
		return string(out)
	}
}

func TestGeneratedTypeScriptClient(t *testing.T) {
	t.Parallel()
	run := generating(t)
	run(`npm ci --ignore-scripts --no-audit --no-fund
		npx openapi-typescript openapi.json --output api.ts
		npx tsc --strict --skipLibCheck --target es2022 --module nodenext client.ts`)
	const want = "a=a:9007199254740993 d=d:null\n" + `[{"payer":"alice","n":2},{"payer":"bob","n":1}]` + "\n0.1\nnot_found\ntext/event-stream\n"
	if got := run(`node client.js "$URL"`); got != want {
		t.Errorf("the client printed\n%s", got)
	}
}

func TestGeneratedGoClients(t *testing.T) {
	t.Parallel()
	run := generating(t)
	run(`go mod init generated
		go get github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 github.com/oapi-codegen/runtime@v1.9.1 github.com/Khan/genqlient@v0.8.1
		mkdir api
		go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen -generate types,client -package api -o api/api.go openapi.json
		go run -mod=mod github.com/Khan/genqlient`)
	if got := run(`go run -mod=mod . "$URL"`); got != "d 3\nc -0.2\n5 1\na 9007199254740993\nalice 2\nbob 2\n" {
		t.Errorf("the client printed\n%s", got)
	}
}
