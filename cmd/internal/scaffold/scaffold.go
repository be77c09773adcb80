// Package scaffold writes a project folder. It never overwrites a file.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/cindex-project/cindex/cmd/internal/config"
	"github.com/cindex-project/cindex/examples"
	"github.com/cindex-project/cindex/grammar"
)

//go:embed files
var files embed.FS

// tested is the example that comes with records and expected documents.
const tested = "holdings"

// defaultExamples need no exercises, which PQS does not store unless it is told to.
var defaultExamples = []string{"cc_holdings", tested}

// Write adds the named examples and the sets, or the default examples if none is
// asked for, and whatever else the folder lacks. It tells out what it did, and what to do next.
func Write(folder string, names []string, sets []examples.Set, out io.Writer) error {
	if len(names) == 0 && len(sets) == 0 {
		names = defaultExamples
	}
	params, err := parametersOf(names)
	if err != nil {
		return err
	}
	p := project{folder: folder, out: out, params: params, scan: slices.Contains(sets, examples.Network)}
	// A new cindex.toml would hide a cinder.toml, and its connection with it.
	if !p.has("cinder.toml") {
		if err := p.writeConfiguration(); err != nil {
			return err
		}
	}
	if err := p.writeSupport(); err != nil {
		return err
	}
	withTest := slices.Contains(names, tested) && !p.has("filters/"+tested+".toml")
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if err := p.copy(examples.Single.Files(), name+".toml", "filters/"+name+".toml"); err != nil {
			return err
		}
	}
	for _, set := range sets {
		if err := p.copySet(set.Files()); err != nil {
			return err
		}
	}
	if withTest {
		for _, name := range []string{tested + ".records.jsonl", tested + ".expected.jsonl"} {
			if err := p.copy(files, "files/"+name, "tests/"+name); err != nil {
				return err
			}
		}
	}
	return p.printNextSteps()
}

type project struct {
	folder string
	out    io.Writer
	// params are the names that the chosen examples take.
	params []string
	scan   bool
}

func (p project) has(name string) bool {
	_, err := os.Lstat(filepath.Join(p.folder, name))
	return err == nil
}

func (p project) writeConfiguration() error {
	var text bytes.Buffer
	needs := struct {
		Params []string
		Scan   bool
	}{p.params, p.scan}
	if err := template.Must(template.ParseFS(files, "files/cindex.toml")).Execute(&text, needs); err != nil {
		return err
	}
	return p.create("cindex.toml", text.Bytes(), 0o600)
}

// writeSupport writes what lets editors check the files, and a synthetic ledger to test with.
func (p project) writeSupport() error {
	return cmp.Or(
		p.create(".cindex/filter.schema.json", []byte(grammar.JSONSchema), 0o644),
		p.create(".cindex/config.schema.json", []byte(config.JSONSchema), 0o644),
		p.copy(files, "files/taplo.toml", ".taplo.toml"),
		p.create("tests/synthetic.jsonl", examples.Ledger, 0o644))
}

func (p project) copySet(filters fs.FS) error {
	names, err := fs.Glob(filters, "*.toml")
	for i := 0; err == nil && i < len(names); i++ {
		err = p.copy(filters, names[i], "filters/"+names[i])
	}
	return err
}

func (p project) copy(from fs.FS, name, target string) error {
	data, err := fs.ReadFile(from, name)
	if err != nil {
		return err
	}
	return p.create(target, data, 0o644)
}

func (p project) create(target string, data []byte, mode fs.FileMode) error {
	path := filepath.Join(p.folder, target)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		_, err = fmt.Fprintln(p.out, "kept   ", path)
		return err
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // The next run would keep half a file.
	}
	_, err = fmt.Fprintln(p.out, "created", path)
	return err
}

func (p project) printNextSteps() error {
	return template.Must(template.ParseFS(files, "files/next.txt")).Execute(p.out, struct {
		Folder  string
		HasTest bool
		Params  []string
		Scan    bool
	}{shellWord(filepath.Clean(p.folder)), p.has("tests/" + tested + ".expected.jsonl"), p.params, p.scan})
}

var plainPath = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(path string) string {
	if plainPath.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
