package daml

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// MaxFileBytes is the size of a DAR.
const MaxFileBytes = 128 << 20

// The other limits on a DAR.
const (
	maxExpandedBytes = 256 << 20 // of all packages together
	maxManifestBytes = 1 << 20
	maxEntries       = 50_000
	maxPackages      = 2_000
	maxItems         = 4_000_000 // table entries, definitions, fields and type nodes, of all packages together
	maxNameBytes     = 1_000
	maxTypeDepth     = 100
	maxTypeSize      = 10_000 // nodes of one type, written out
)

// Read reads a DAR.
func Read(data []byte) (*Archive, error) {
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxFileBytes>>20)
	}
	container, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("it is not a DAR, which is the ZIP file that `daml build` writes: %w", err)
	}
	if len(container.File) > maxEntries {
		return nil, fmt.Errorf("it has more than the limit of %d entries", maxEntries)
	}
	files := entries{}
	for _, file := range container.File {
		files[file.Name] = file
	}
	main, paths, err := files.manifest()
	if err != nil {
		return nil, err
	}
	return files.packages(main, paths)
}

type entries map[string]*zip.File

// read trusts the declared size, since archive/zip fails on an entry that outgrows it.
func (e entries) read(path string, room int) ([]byte, error) {
	file := e[path]
	if file == nil {
		return nil, fmt.Errorf("it is not a complete DAR: it lacks %q", path)
	}
	if file.UncompressedSize64 > uint64(room) {
		return nil, fmt.Errorf("%q expands past the limit: %d MiB for the manifest, %d MiB for all packages", path, maxManifestBytes>>20, maxExpandedBytes>>20)
	}
	var data []byte
	reader, err := file.Open()
	if err == nil {
		data, err = io.ReadAll(reader)
		err = errors.Join(err, reader.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("%q is damaged: %w", path, err)
	}
	return data, nil
}

func (e entries) manifest() (main string, paths []string, err error) {
	data, err := e.read("META-INF/MANIFEST.MF", maxManifestBytes)
	if err != nil {
		return "", nil, err
	}
	values := map[string]string{}
	unfold := strings.NewReplacer("\r\n ", "", "\n ", "", "\ufeff", "")
	for line := range strings.Lines(unfold.Replace(string(data))) {
		key, value, _ := strings.Cut(line, ":")
		values[key] = strings.TrimSpace(value)
	}
	if main = values["Main-Dalf"]; main == "" || values["Dalfs"] == "" || values["Format"] != "daml-lf" {
		return "", nil, errors.New("it is not a DAR: its manifest needs Main-Dalf, Dalfs and `Format: daml-lf`")
	}
	for path := range strings.SplitSeq(values["Dalfs"], ",") {
		if path = strings.TrimSpace(path); path != "" && path != main {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	if paths = slices.Compact(paths); len(paths) >= maxPackages {
		return "", nil, fmt.Errorf("it has more than the limit of %d packages", maxPackages)
	}
	return main, paths, nil
}

func (e entries) packages(main string, others []string) (*Archive, error) {
	archive, room, items := &Archive{}, maxExpandedBytes, maxItems
	for _, path := range append([]string{main}, others...) {
		data, err := e.read(path, room)
		if err != nil {
			return nil, err
		}
		room -= len(data)
		d := &decoder{items: items}
		p := d.dalf(data)
		if d.err != nil {
			return nil, fmt.Errorf("package %q: %w", path, d.err)
		}
		archive.Packages, items = append(archive.Packages, p), d.items
	}
	archive.Main = archive.Packages[0]
	return archive, nil
}
