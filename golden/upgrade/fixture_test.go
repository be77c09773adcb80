package upgrade_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// The parts of a case's folder.
const (
	projectFolder  = "project"
	migrationsFile = "migrations.zip"
	dumpFile       = "database.sql.gz"
	transcriptFile = "transcript.json.gz"
)

const (
	releasedTernTable = "public.cindex_schema_version"
	// usersSchemas hold objects that other roles have built on cindex's.
	usersSchemas = "reports|wallet"
)

// eachCase runs a parallel test on a fresh copy of each case that matches RELEASE/CASE.
func eachCase(t *testing.T, pattern string, test func(*site, []step)) {
	t.Parallel()
	folders, err := filepath.Glob(filepath.Join("releases", pattern, dumpFile))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no folder in releases matches %s: %v", pattern, err)
	}
	for _, dump := range folders {
		folder := filepath.Dir(dump)
		t.Run(strings.TrimPrefix(folder, "releases/"), func(t *testing.T) {
			t.Parallel()
			var transcript []step
			must(t, json.Unmarshal(readGzip(t, filepath.Join(folder, transcriptFile)), &transcript))
			test(restore(t, folder, harness.Binary(t)), transcript)
		})
	}
}

// restore gives a site with a case's project and database. cindex's role and PQS's restore their own objects.
func restore(t *testing.T, folder, binary string) *site {
	s := newSite(t, binary)
	must(t, os.CopyFS(s.Dir, os.DirFS(filepath.Join(folder, projectFolder))))
	migrations, err := zip.OpenReader(filepath.Join(folder, migrationsFile))
	must(t, err)
	defer migrations.Close()
	must(t, os.CopyFS(s.Migrations, migrations))
	if err := s.Admin.Another().TryExec(string(readGzip(t, filepath.Join(folder, dumpFile)))); err != nil {
		t.Fatalf("restoring %s: %v", folder, errors.Unwrap(err))
	}
	return s
}

// freeze saves the site's project and database in a case's folder.
func (s *site) freeze(folder string) {
	must(s.t, os.RemoveAll(folder))
	project := filepath.Join(folder, projectFolder)
	must(s.t, os.CopyFS(project, os.DirFS(s.Dir)))
	must(s.t, os.RemoveAll(filepath.Join(project, "migrations")))

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	must(s.t, archive.AddFS(os.DirFS(s.Migrations)))
	must(s.t, archive.Close())
	must(s.t, os.WriteFile(filepath.Join(folder, migrationsFile), packed.Bytes(), 0o600))

	// Schema public itself differs between versions of PostgreSQL.
	const asOwners = "--use-set-session-authorization"
	dump := s.dump(asOwners, "--exclude-schema=public|"+usersSchemas)
	if s.ternTable() == releasedTernTable {
		dump = append(dump, s.dump(asOwners, "--table="+releasedTernTable)...)
	}
	// A user could not create these again: one reads a view that has moved to a schema which the user may not name.
	if len(s.Rows("SELECT nspname FROM pg_namespace WHERE nspname SIMILAR TO $1", usersSchemas)) > 0 {
		dump = slices.Concat(dump, []byte("RESET SESSION AUTHORIZATION;\n"), s.dump("--schema="+usersSchemas))
	}
	writeGzip(s.t, filepath.Join(folder, dumpFile), dump)
}

// unportable matches what only psql, or only a recent server, understands.
var unportable = regexp.MustCompile(`(?m)^(\\(un)?restrict |SET transaction_timeout ).*\n`)

func (s *site) dump(options ...string) []byte {
	postgres, err := filepath.EvalSymlinks(filepath.Join(os.Getenv("CINDEX_PG_BIN"), "postgres"))
	must(s.t, err)
	command := exec.CommandContext(s.t.Context(), filepath.Join(filepath.Dir(postgres), "pg_dump"),
		append(options, "--rows-per-insert=1000", s.Admin.URL)...)
	command.Stderr = s.t.Output()
	text, err := command.Output()
	must(s.t, err)
	return unportable.ReplaceAll(text, nil)
}

func readGzip(t *testing.T, path string) []byte {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	must(t, err)
	data, err := io.ReadAll(reader)
	must(t, err)
	return data
}

func writeGzip(t *testing.T, path string, data []byte) {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	must(t, err)
	_, err = writer.Write(data)
	must(t, err)
	must(t, writer.Close())
	must(t, os.WriteFile(path, packed.Bytes(), 0o600))
}
