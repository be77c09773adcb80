package explore

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"strings"
)

const tokenVersion = "v1"

// A transaction is enough of one to tell it from what a reset put in its place.
type transaction struct {
	Offset, Ix int64
	IDHash     [8]byte
}

func newTransaction(offset, ix int64, id string) transaction {
	hash := sha256.Sum256([]byte(id))
	return transaction{offset, ix, [8]byte(hash[:8])}
}

// A cursor says that reading goes on after the offset Through. Last is the last transaction up to there.
type cursor struct {
	Through int64
	Last    transaction
}

func (c cursor) token() string {
	data, _ := binary.Append(nil, binary.BigEndian, c) // A cursor has a fixed size.
	data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	return tokenVersion + "." + base64.RawURLEncoding.EncodeToString(data)
}

func parseCursor(token string) (c cursor, err error) {
	token = strings.TrimSpace(token)
	_, body, _ := strings.Cut(token, ".")
	data, err := base64.RawURLEncoding.DecodeString(body)
	if err == nil {
		_, err = binary.Decode(data, binary.BigEndian, &c)
	}
	if err != nil || c.token() != token || c.Through == math.MaxInt64 {
		return cursor{}, errors.New("the cursor is malformed, or from another version: pass the whole token, which starts with `" +
			tokenVersion + ".`, that `cindex run` logged with `resume from this cursor`")
	}
	return c, nil
}
