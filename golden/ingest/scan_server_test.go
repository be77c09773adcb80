package ingest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/cindex-project/cindex/golden/corpus"
)

type object = map[string]any

// A mishap replaces the answer to one request for history. Any other value is a status.
const (
	disconnect = -iota - 1
	shortPage
	emptyPage
)

// server is a Scan whose every request and answer must fit the official specification.
type server struct {
	t    *testing.T
	spec *openapi3.T
	URL  string

	sync.Mutex
	dso, snapshotRoute string
	history, snapshot  []object
	mishaps            []int
}

var specification struct {
	sync.Once
	*openapi3.T
	err error
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newServer(t *testing.T, history ...object) *server {
	path := corpus.Path(t, "data", "specs", "scan-openapi-0.7.yaml")
	specification.Do(func() { specification.T, specification.err = openapi3.NewLoader().LoadFromFile(path) })
	must(t, specification.err)
	s := &server{t: t, spec: specification.T, dso: "DSO::1", snapshotRoute: "/v2/state/acs", history: history}
	listener := httptest.NewServer(http.StripPrefix("/api/scan", s))
	t.Cleanup(listener.Close)
	s.URL = listener.URL + "/api/scan"
	return s
}

func (s *server) change(edit func()) {
	s.Lock()
	defer s.Unlock()
	edit()
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	if strings.HasSuffix(r.URL.Path, "/acs") && r.URL.Path != s.snapshotRoute {
		http.NotFound(w, r)
		return
	}
	// The specification predates /v2/state/acs, which is v1 with strings for tokens.
	path := s.spec.Paths.Value(strings.Replace(r.URL.Path, "/v2/state", "/v1/state", 1))
	operation := path.GetOperation(r.Method)
	input := &openapi3filter.RequestValidationInput{
		Request: r, Route: &routers.Route{Spec: s.spec, PathItem: path, Operation: operation},
		Options: &openapi3filter.Options{ExcludeRequestBody: true},
	}
	s.check(openapi3filter.ValidateRequest(r.Context(), input))
	var request object
	if operation.RequestBody != nil {
		s.check(json.NewDecoder(r.Body).Decode(&request))
		if r.URL.Path == "/v2/state/acs" && request["after"] != nil {
			request["after"], _ = strconv.ParseFloat(request["after"].(string), 64)
		}
		s.fits(operation.RequestBody.Value.Content, request)
	}
	answer := s.answer(w, r, request)
	if answer == nil {
		return
	}
	s.fits(operation.Responses.Status(http.StatusOK).Value.Content, answer)
	if token := answer["next_page_token"]; token != nil && r.URL.Path == "/v2/state/acs" {
		answer["next_page_token"] = fmt.Sprint(token)
	}
	_ = json.NewEncoder(w).Encode(answer) // The client may have been killed.
}

func (s *server) check(err error) {
	if err != nil {
		s.t.Errorf("%.1500s", err)
	}
}

func (s *server) fits(content openapi3.Content, value object) {
	text, err := json.Marshal(value)
	var plain any
	s.check(cmp.Or(err, json.Unmarshal(text, &plain)))
	s.check(content.Get("application/json").Schema.Value.VisitJSON(withoutNulls(plain)))
}

// withoutNulls drops what real servers send and the specification does not allow.
func withoutNulls(value any) any {
	switch v := value.(type) {
	case object:
		maps.DeleteFunc(v, func(_ string, member any) bool { return member == nil })
		if _, isExercise := v["exercise_result"]; isExercise {
			v["exercise_result"] = object{}
		}
		for _, member := range v {
			withoutNulls(member)
		}
	case []any:
		for _, item := range v {
			withoutNulls(item)
		}
	}
	return value
}

func (s *server) answer(w http.ResponseWriter, r *http.Request, request object) object {
	switch r.URL.Path {
	case "/v0/dso-party-id":
		return object{"dso_party_id": s.dso}
	case "/v0/migrations/last":
		return object{"migration_id": 1}
	case "/v0/state/acs/snapshot-timestamp":
		return object{"record_time": second(10)}
	}
	size, mishap := int(request["page_size"].(float64)), 0
	if len(s.mishaps) > 0 {
		mishap, s.mishaps = s.mishaps[0], s.mishaps[1:]
	}
	switch mishap {
	case 0:
	case shortPage:
		size = 1
	case emptyPage:
		size = 0
	case disconnect:
		_, _ = w.Write([]byte(`{"transactions": [`))
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
		fallthrough
	default:
		http.Error(w, "<html>not now</html>", mishap)
		return nil
	}
	if r.URL.Path == "/v2/updates" {
		return object{"transactions": s.updates(request, size)}
	}
	from, _ := request["after"].(float64)
	to := min(int(from)+size, len(s.snapshot))
	page := object{"record_time": request["record_time"], "migration_id": 1, "created_events": s.snapshot[int(from):to], "next_page_token": nil}
	if to < len(s.snapshot) {
		page["next_page_token"] = to
	}
	return page
}

func (s *server) updates(request object, size int) []object {
	page := []object{}
	after, resumes := request["after"].(object)
	for _, u := range s.history {
		holder, isReassignment := u["event"].(object)
		if !isReassignment {
			holder = u
		}
		if len(page) < size && (!resumes || cmp.Or(
			cmp.Compare(holder["migration_id"].(int), int(after["after_migration_id"].(float64))),
			cmp.Compare(u["record_time"].(string), after["after_record_time"].(string))) > 0) {
			page = append(page, u)
		}
	}
	return page
}

func second(n int) string {
	return time.Unix(1767225600+int64(n), 0).UTC().Format("2006-01-02T15:04:05.000000Z")
}

// update makes each event a root.
func update(migration, at int, events ...object) object {
	id, roots, byID := fmt.Sprintf("u%d-%d", migration, at), []string{}, object{}
	for i, e := range events {
		roots = append(roots, fmt.Sprintf("%s:%d", id, i))
		e["event_id"], byID[roots[i]] = roots[i], e
	}
	return object{
		"update_id": id, "migration_id": migration, "workflow_id": "", "record_time": second(at), "effective_at": second(at),
		"synchronizer_id": "global", "root_event_ids": roots, "events_by_id": byID,
	}
}

func with(e object, key string, value any) object {
	e[key] = value
	return e
}

func eventOn(template, id string) object {
	name, entity, _ := strings.Cut(template, ":")
	return object{"contract_id": id, "package_name": name, "template_id": "0abc:" + entity, "event_id": id}
}

func scanCreate(template, id string) object {
	e := eventOn(template, id)
	maps.Copy(e, object{"event_type": "created_event", "create_arguments": object{}, "created_at": second(0), "signatories": []string{"DSO::1"}, "observers": []string{}})
	return e
}

func spend(template, id string) object {
	e := eventOn(template, id)
	maps.Copy(e, object{
		"event_type": "exercised_event", "choice": "Spend", "choice_argument": object{}, "exercise_result": "done", "consuming": true,
		"acting_parties": []string{"alice"}, "child_event_ids": []string{}, "interface_id": nil,
	})
	return e
}

func recorded(t *testing.T, name string) (value object) {
	text, err := os.ReadFile(corpus.Path(t, "data", "scan", name))
	must(t, cmp.Or(err, json.Unmarshal(text, &value)))
	return value
}
