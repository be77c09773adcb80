package upgrade_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// A server is a running `cindex serve`, and the receiver of its webhooks.
type server struct {
	*harness.Server
	process  *harness.Process
	receiver *harness.Receiver
}

var listening = regexp.MustCompile(`url=http://(\S+)\n`)

// serve starts a server. In cindex.toml, the host accepting.invalid stands for a receiver that
// refuses only the events whose contract id or kind is among args, and refusing.invalid for one that is down.
func (s *site) serve(_ string, refused []string) []json.RawMessage {
	receiver := harness.NewReceiver(s.t, func(event harness.Posted, _ http.Header) int {
		if slices.Contains(refused, event.ContractID) || slices.Contains(refused, event.Kind) {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	down := harness.NewReceiver(s.t, func(harness.Posted, http.Header) int { return http.StatusServiceUnavailable })
	text := strings.NewReplacer("https://accepting.invalid", receiver.URL, "https://refusing.invalid", down.URL).
		Replace(harness.ReadFile(s.t, filepath.Join(s.Dir, "cindex.toml")))
	config := filepath.Join(s.t.TempDir(), "cindex.toml")
	must(s.t, os.WriteFile(config, []byte(text), 0o600))

	process := s.start("serve", "--config", config, "--listen", "127.0.0.1:0")
	process.AwaitOutput("url=http://")
	s.server = &server{s.ServerAt(listening.FindStringSubmatch(process.Stderr())[1]), process, receiver}
	return nil
}

func (s *site) stop(string, []string) []json.RawMessage {
	return s.failure([]string{"serve"}, s.server.process.Stop(os.Interrupt))
}

// client has no token for "", a token that reads as the party for "party:ID", and otherwise that user's token.
func (s *site) client(caller string) *harness.Server {
	if party, ok := strings.CutPrefix(caller, "party:"); ok {
		return s.server.As(party)
	} else if caller == "" {
		return s.server.Server
	}
	return s.server.WithToken(s.Token(caller))
}

// A page is any answer of the server that can be followed by another.
type page struct {
	Documents, Events []json.RawMessage
	Next              *string
	Cursor, Code      string
	Count, Offset     *int64
}

func (s *site) parse(response harness.Response) (p page) {
	must(s.t, json.Unmarshal([]byte(response.Body), &p))
	return p
}

// follow answers with everything on the pages from a cursor on. Cursors themselves may change their form.
func (s *site) follow(after string, fetch func(after string) harness.Response) (answer []json.RawMessage) {
	for {
		response := fetch(after)
		p := s.parse(response)
		if response.Status != http.StatusOK {
			return append(answer, s.encode(fmt.Sprint(response.Status, " ", p.Code)))
		}
		answer = slices.Concat(answer, p.Documents, p.Events)
		if p.Next == nil {
			return append(answer, s.encode(map[string][]*int64{"count and offset": {p.Count, p.Offset}}))
		}
		after = *p.Next
	}
}

// query takes an index, a request, and a cursor or "".
func (s *site) query(caller string, args []string) []json.RawMessage {
	var request map[string]json.RawMessage
	must(s.t, json.Unmarshal([]byte(args[1]), &request))
	return s.follow(args[2], func(after string) harness.Response {
		if after != "" {
			request["after"] = s.encode(after)
		}
		post := func() harness.Response { return s.client(caller).Post("/query/"+args[0], string(s.encode(request))) }
		if response := post(); s.parse(response).Code != "index_not_current" {
			return response
		}
		// The first release served an index in any state, and does not know this key.
		request["allow_stale"] = s.encode(true)
		return post()
	})
}

// get takes a path with a query string, and a cursor or "".
func (s *site) get(caller string, args []string) []json.RawMessage {
	return s.follow(args[1], func(after string) harness.Response {
		if after == "" {
			return s.client(caller).Get(args[0])
		}
		return s.client(caller).Get(args[0] + "&after=" + url.QueryEscape(after))
	})
}

type delivery struct {
	ID       int64
	EventID  string `json:"event_id"`
	State    string
	Attempts []json.RawMessage
}

// queue returns a subscription's deliveries, once the last event of its feed is among them and all are settled.
func (s *site) queue(subscription string, settled func(delivery) bool) (deliveries []delivery) {
	events := s.print("", []string{"events", "--subscription", subscription})
	var last harness.Posted
	must(s.t, json.Unmarshal(events[len(events)-1], &last))
	harness.Eventually(s.t, func() error {
		var listed struct{ Deliveries []delivery }
		body := s.client(operator).Get("/v1/deliveries?limit=1000&subscription=" + subscription).Body
		must(s.t, json.Unmarshal([]byte(body), &listed))
		deliveries = listed.Deliveries
		if !slices.ContainsFunc(deliveries, func(d delivery) bool { return d.EventID == last.ID }) {
			return fmt.Errorf("event %s is not queued: %s", last.ID, s.server.process.Stderr())
		} else if i := slices.IndexFunc(deliveries, func(d delivery) bool { return !settled(d) }); i >= 0 {
			return fmt.Errorf("delivery %d is %s: %s", deliveries[i].ID, deliveries[i].State, s.server.process.Stderr())
		}
		return nil
	})
	return deliveries
}

// delivered waits for a subscription's queue to drain. It answers with all that the
// receiver has accepted from this server, for each contract in the order of arrival.
func (s *site) delivered(_ string, args []string) (answer []json.RawMessage) {
	s.queue(args[0], func(d delivery) bool { return d.State != "pending" })
	accepted := s.server.receiver.Accepted()
	slices.SortStableFunc(accepted, func(a, b harness.Posted) int { return cmp.Compare(a.ContractID, b.ContractID) })
	for _, event := range accepted {
		answer = append(answer, json.RawMessage(event.Body))
	}
	return answer
}

// scan ingests from a Scan on loopback, whose whole history is the updates, in one migration.
func (s *site) scan(_ string, updates []string) []json.RawMessage {
	routes := http.NewServeMux()
	routes.HandleFunc("/api/scan/v0/dso-party-id", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"dso_party_id": "dso"}`) })
	routes.HandleFunc("/api/scan/v2/updates", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			After struct {
				Time string `json:"after_record_time"`
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			s.t.Error(err)
		}
		read := slices.IndexFunc(updates, func(update string) bool { return strings.Contains(update, `"record_time":"`+request.After.Time+`"`) })
		fmt.Fprintf(w, `{"transactions": [%s]}`, strings.Join(updates[read+1:], ","))
	})
	scan := httptest.NewServer(routes)
	defer scan.Close()
	s.succeed("ingest", "scan", "--url", scan.URL+"/api/scan")
	return nil
}
