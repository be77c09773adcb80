package authoring_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func message(tag protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, tag, protowire.BytesType), slices.Concat(parts...))
}

// number leaves zero unwritten, as protobuf does.
func number(tag protowire.Number, n int) []byte {
	if n == 0 {
		return nil
	}
	return protowire.AppendVarint(protowire.AppendTag(nil, tag, protowire.VarintType), uint64(n))
}

func interned(index int) []byte { return protowire.AppendVarint([]byte{8 << 3}, uint64(index)) }

func builtin(id int, args ...[]byte) []byte {
	parts := [][]byte{number(1, id)}
	for _, arg := range args {
		parts = append(parts, message(2, arg))
	}
	return message(3, parts...)
}

// applied is how Daml-LF 2.2 gives an argument.
func applied(function, argument []byte) []byte {
	return message(9, message(1, function), message(2, argument))
}

func optional(t []byte) []byte { return applied(builtin(9), t) }

var (
	unit, boolean, integer, timestamp = builtin(0), builtin(1), builtin(2), builtin(4)
	decimalType, partyType, textType  = builtin(5, number(6, 20)), builtin(6), builtin(7)
)

// builder makes the package "app", whose one module is Main.
type builder struct {
	strings             []string
	tables, definitions []byte
	dottedNames         int
}

func (b *builder) name(tag protowire.Number, name string) []byte {
	if !slices.Contains(b.strings, name) {
		b.strings, b.tables = append(b.strings, name), append(b.tables, message(2, []byte(name))...)
	}
	return number(tag, slices.Index(b.strings, name))
}

func (b *builder) dotted(tag protowire.Number, name string) []byte {
	b.name(1, name)
	b.tables = append(b.tables, message(3, message(1, protowire.AppendVarint(nil, uint64(slices.Index(b.strings, name)))))...)
	b.dottedNames++
	return number(tag, b.dottedNames-1)
}

func (b *builder) ref(name string) []byte {
	return slices.Concat(message(1, message(1, message(1)), b.dotted(2, "Main")), b.dotted(2, name))
}

func (b *builder) field(name string, t []byte) []byte {
	return message(1, b.name(3, name), message(2, t))
}

func (b *builder) named(name string) []byte { return message(2, message(1, b.ref(name))) }

func (b *builder) data(name string, body ...[]byte) []byte {
	b.define(4, b.dotted(2, name), number(4, 1), slices.Concat(body...))
	return b.named(name)
}

func (b *builder) record(name string, fields ...[]byte) []byte {
	return b.data(name, message(5, fields...))
}

func (b *builder) define(tag protowire.Number, parts ...[]byte) {
	b.definitions = append(b.definitions, message(tag, parts...)...)
}

func (b *builder) contents() []byte {
	head := slices.Concat(message(1, b.dotted(1, "Main"), b.definitions), message(4, b.name(1, "app"), b.name(2, "1.0.0")))
	return append(head, b.tables...)
}

// app has a template Iou with the given further fields.
func app(amount []byte, extra ...string) []byte {
	b := &builder{}
	box := b.data("Box", message(3, b.name(3, "a")), message(5, b.field("item", message(1, b.name(3, "a")))))
	fields := [][]byte{
		b.field("owner", partyType), b.field("amount", amount), b.field("note", textType), b.field("open", boolean),
		b.field("lock", optional(b.record("Lock", b.field("until", timestamp), b.field("next", optional(b.named("Lock")))))),
		b.field("legs", builtin(10, b.record("Leg", b.field("fee", decimalType)))),
		b.field("byParty", builtin(11, partyType, b.named("Leg"))), b.field("byName", builtin(19, b.named("Leg"))),
		b.field("state", b.data("State", message(6, b.field("Paid", b.named("Leg")), b.field("Due", unit)))),
		b.field("box", applied(box, integer)), b.field("box_item", optional(textType)),
	}
	for _, name := range extra {
		fields = append(fields, b.field(name, optional(decimalType)))
	}
	b.record("Iou", fields...)
	pay := message(6, b.name(2, "Pay"), number(3, 1), message(6, message(2, b.record("Pay", b.field("to", partyType)))), message(8, decimalType))
	b.define(6, b.dotted(1, "Iou"), pay, message(10, message(1, b.ref("Asset"))))
	b.define(8, b.dotted(2, "Asset"), message(6, b.record("View", b.field("owner", partyType))))
	return b.contents()
}

func dalf(payload ...[]byte) []byte {
	whole := slices.Concat(payload...)
	return slices.Concat(message(3, whole), message(4, fmt.Appendf(nil, "%x", sha256.Sum256(whole))))
}

func dar(t testing.TB, contents []byte) []byte {
	return zipped(t, dalf(message(3, []byte("2")), message(4, contents)))
}

func zipped(t testing.TB, dalf []byte) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	manifest := "Main-Dalf: app/ma\r\n in.dalf\r\nDalfs: app/main.dalf\r\nFormat: daml-lf\r\n"
	for name, data := range map[string][]byte{"META-INF/MANIFEST.MF": []byte(manifest), "app/main.dalf": dalf} {
		file, err := writer.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = file.Write(data)
		}
		must(t, err)
	}
	must(t, writer.Close())
	return out.Bytes()
}

func mentions(t testing.TB, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("no %q in:\n%v", want, got)
		}
	}
}
