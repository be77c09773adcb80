package authoring_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
)

// withTypes has a record whose one field is the last of some interned types.
func withTypes(count int, entry func(i int) []byte) []byte {
	b := &builder{}
	for i := range count {
		b.tables = append(b.tables, message(5, entry(i))...)
	}
	b.record("R", b.field("x", interned(count-1)))
	return b.contents()
}

func growing(grow func(previous []byte) []byte) func(int) []byte {
	return func(i int) []byte {
		if i == 0 {
			return unit
		}
		return grow(interned(i - 1))
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	var huge bytes.Buffer
	writer := zip.NewWriter(&huge)
	_, err := writer.CreateRaw(&zip.FileHeader{Name: "META-INF/MANIFEST.MF", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	must(t, err)
	must(t, writer.Close())
	for want, file := range map[string][]byte{
		"not a DAR":              []byte("hello"),
		"expands past the limit": huge.Bytes(),
		"not Daml-LF":            zipped(t, []byte{0xff}),
		"Daml-LF 1":              zipped(t, dalf(message(2))),
		"the hash":               zipped(t, message(3, message(4))),
		"not a name":             dar(t, app(decimalType, "a'\nb")),
		"before it is defined":   dar(t, withTypes(2, func(i int) []byte { return interned(1 - i) })),
		"limit of 10000 parts":   dar(t, withTypes(60, growing(func(p []byte) []byte { return builtin(11, p, p) }))),
		"nested deeper":          dar(t, withTypes(5000, growing(optional))),
	} {
		_, err := compiler.ParseDAR("bad.dar", file)
		mentions(t, err, "bad.dar", want)
	}
}

func TestListing(t *testing.T) {
	listing := parse(t, app(decimalType)).List()
	mentions(t, listing.Templates, "{amount Numeric 10}", "{lock Optional Main:Lock}", "{box Main:Box Int64}", "{Pay true [{to Party}] Numeric 10}")
	mentions(t, listing.Interfaces, "app:Main:Asset", "[app:Main:Iou]")
}

func parse(t testing.TB, contents []byte) *compiler.DAR {
	parsed, err := compiler.ParseDAR("app.dar", dar(t, contents))
	must(t, err)
	return parsed
}

// FuzzDAR also wraps its input in a sound envelope, which mutations would not get past.
// Whatever is read must give filters that load.
func FuzzDAR(f *testing.F) {
	f.Add(app(decimalType, "fee"))
	f.Add(withTypes(3, growing(optional)))
	f.Add(dar(f, app(textType)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, dar(t, data)} {
			parsed, err := compiler.ParseDAR("fuzz.dar", file)
			if err != nil {
				continue
			}
			parsed.List()
			files, _ := parsed.Filters()
			for _, file := range files {
				filter, err := grammar.Parse(file.Name, []byte(file.Text))
				must(t, err)
				parsed.Breaks([]*grammar.Filter{filter}, nil)
			}
		}
	})
}
