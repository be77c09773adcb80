package canton

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/coder/websocket"
)

type request struct {
	BeginExclusive                     int64
	EndInclusive                       *int64
	StreamContinuationToken, PageToken string
	IncludeIncompleteReassignments     bool
}

func parse(body []byte) (asked request) {
	_ = json.Unmarshal(body, &asked) // conform reports a malformed one.
	return asked
}

var namedType = regexp.MustCompile(`"(interface|template)Id":"#([^"]*)"`)

func (s *Server) knows(body []byte) bool {
	for _, match := range namedType.FindAllStringSubmatch(string(body), -1) {
		if !slices.Contains(map[string][]string{"interface": s.Interfaces, "template": s.Templates}[match[1]], match[2]) {
			return false
		}
	}
	return true
}

func (s *Server) between(after int64, through *int64) []Element {
	past := func(offset int64) int {
		return sort.Search(len(s.Updates), func(i int) bool { return s.Updates[i].Offset > offset })
	}
	if through == nil {
		return s.Updates[past(after):]
	}
	return s.Updates[past(after):past(*through)]
}

// sender sends one message, and reports whether the stream goes on.
type sender func([]byte) bool

func (s *Server) socket(name string, stream func(context.Context, request, sender)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"daml.ws.auth"}})
		if err != nil {
			return
		}
		defer func() { _ = conn.Close(websocket.StatusNormalClosure, "") }()
		_, body, err := conn.Read(r.Context())
		if err != nil {
			return
		}
		s.conformRequest("asyncapi", "/components/messages/"+name+"Request/payload", body)
		ctx := conn.CloseRead(s.t.Context())
		send := func(data []byte) bool {
			// The specification's oneOf cannot be used: an error matches both of its branches.
			schema := "Js" + name + "Response"
			if bytes.HasPrefix(data, []byte(`{"cause"`)) {
				schema = "JsCantonError"
			}
			s.conform("asyncapi", "/components/schemas/"+schema, data)
			return conn.Write(ctx, websocket.MessageText, data) == nil
		}
		var known bool
		s.Change(func() {
			known, s.Requests = s.knows(body), append(s.Requests, string(body))
			if s.streams++; s.Faulty {
				send = s.breaking(conn, send, s.streams, name == "GetUpdates")
			}
		})
		if !known {
			send(failure("PACKAGE_NAMES_NOT_FOUND", 11, 5))
			return
		}
		stream(ctx, parse(body), send)
	}
}

// breaking ends the nth stream early, in one of the ways that real ones end.
func (s *Server) breaking(conn *websocket.Conn, send sender, nth int, mayCloseEarly bool) sender {
	left := []int{9, 1, 4, 0}[nth%4]
	return func(data []byte) bool {
		if left--; left >= 0 || nth%4 != 1 && nth%4 != 2 && !mayCloseEarly {
			return send(data)
		}
		switch nth % 4 {
		case 1:
			_ = conn.CloseNow()
		case 2:
			s.Change(func() { s.expired = s.Tokens })
			send(failure("ACCESS_TOKEN_EXPIRED", 2, 10))
		}
		return false
	}
}

func (s *Server) streamUpdates(ctx context.Context, asked request, send sender) {
	for after := asked.BeginExclusive; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		var elements []Element
		var pruned bool
		s.Change(func() { elements, pruned = s.between(after, asked.EndInclusive), s.Pruned > after })
		if pruned {
			send(failure("PARTICIPANT_PRUNED_DATA_ACCESSED", 9, 9))
			return
		}
		for _, element := range elements {
			if after = element.Offset; !send(element.JSON) {
				return
			}
		}
		if asked.EndInclusive != nil {
			return
		}
	}
}

func (s *Server) streamActive(ctx context.Context, asked request, send sender) {
	first, _ := strconv.Atoi(asked.StreamContinuationToken) // None is the start.
	var stall int
	var active []Object
	s.Change(func() { stall, active = s.StallAfter, s.active(asked) })
	for i := first; i < len(active); i++ {
		if stall > 0 && i == stall {
			<-ctx.Done()
			return
		}
		entry := maps.Clone(active[i])
		if s.Release == "3.5" {
			entry["streamContinuationToken"] = strconv.Itoa(i + 1)
		}
		if !send(encode(entry)) {
			return
		}
	}
}
