package query

import (
	"strconv"
	"strings"
)

// maxSafeInteger is 2^53 - 1. JavaScript cannot tell a larger integer from its neighbours.
const maxSafeInteger = 1<<53 - 1

// AppendSpelt appends JSON from PostgreSQL as documents spell it: with no space, and with
// integers as strings where JavaScript would round them. It takes any depth, as encoding/json does not.
func AppendSpelt(out []byte, text string) []byte {
	for i := 0; i < len(text); {
		end := i + 1
		switch c := text[i]; {
		case c == ' ' || c == '\n':
			i++
			continue
		case c == '"':
			for ; text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			end++
		case c == '-' || '0' <= c && c <= '9':
			end = len(text) - len(strings.TrimLeft(text[end:], "0123456789.eE+-"))
			if isUnsafeInteger(text[i:end]) {
				out, i = appendString(out, text[i:end]), end
				continue
			}
		}
		out, i = append(out, text[i:end]...), end
	}
	return out
}

func isUnsafeInteger(number string) bool {
	if len(number) < len("9007199254740992") || strings.ContainsAny(number, ".eE") {
		return false
	}
	whole, err := strconv.ParseInt(strings.TrimPrefix(number, "-"), 10, 64)
	return err != nil || whole > maxSafeInteger
}
