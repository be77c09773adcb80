package http

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
)

// sendTagged tags an answer with the digest of its bytes. So a tag is the same on every
// copy of the server, and no change of scope, redaction or reset can leave it wrongly valid.
func sendTagged(w http.ResponseWriter, r *http.Request, body []byte) {
	digest := sha256.Sum256(body)
	tag := fmt.Sprintf(`"%x"`, digest[:16])
	header := w.Header()
	header.Set("ETag", tag)
	header.Add("Vary", "Authorization")
	header.Set("Cache-Control", "no-cache")
	if r.Header.Get("Authorization") != "" {
		header.Set("Cache-Control", "private, no-cache")
	}
	for held := range strings.SplitSeq(strings.Join(r.Header.Values("If-None-Match"), ","), ",") {
		if held = strings.TrimSpace(held); held == "*" || strings.TrimPrefix(held, "W/") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	send(w, http.StatusOK, "application/json", body)
}
