package daml

import (
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// ReadPayload reads a package as a participant serves it, which is without the envelope of a DALF.
func ReadPayload(payload []byte) (*Package, error) {
	const payloadField, hashField = 3, 4
	dalf := protowire.AppendBytes(protowire.AppendTag(nil, payloadField, protowire.BytesType), payload)
	dalf = protowire.AppendString(protowire.AppendTag(dalf, hashField, protowire.BytesType), fmt.Sprintf("%x", sha256.Sum256(payload)))
	d := &decoder{items: maxItems}
	p := d.dalf(dalf)
	return p, d.err
}
