package harness

import (
	"fmt"

	"github.com/cindex-project/cindex/runtime"
)

// CopyFrom makes the project's store a copy of the PQS at a URL. The function that it returns runs `ingest pqs` once, in
// this process. For the command, there is the file copy.toml. The filters must be installed.
func (p *Project) CopyFrom(url string) (sync func() runtime.IngestResult) {
	p.t.Helper()
	p.Admin.Exec("GRANT USAGE ON SCHEMA cindex_internal TO " + OwnerRole + "; GRANT SELECT ON cindex_internal.definitions TO " + OwnerRole)
	p.WriteFile("copy.toml", fmt.Sprintf("[sources.pqs]\nurl = %q\n", url))
	return func() runtime.IngestResult {
		p.t.Helper()
		result, err := runtime.IngestPQS(p.t.Context(), p.Store(), runtime.CopyOptions{URL: url, Logger: p.Logger})
		must(p.t, err)
		return result
	}
}

// ShutOut keeps the role that reads the project's PQS from its database, until the function that it returns is called.
func (p *Project) ShutOut() (letIn func()) {
	p.t.Helper()
	database, role := p.Value("SELECT quote_ident(current_database())"), p.Value("SELECT current_user::text")
	p.Admin.Exec("ALTER DATABASE " + database + " CONNECTION LIMIT 0")
	p.Admin.Exec("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND usename = $1", role)
	return func() { p.Admin.Exec("ALTER DATABASE " + database + " CONNECTION LIMIT -1") }
}
