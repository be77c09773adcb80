package upgrade_test

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

//go:embed roles.sql
var createRoles string

// A site is a project, its database, and the binary that works on them.
type site struct {
	*harness.Project
	t        *testing.T
	binary   string
	sessions map[string]*harness.Session
	server   *server
}

func newSite(t *testing.T, binary string) *site {
	p := harness.New(t, harness.NoStore)
	p.Admin.Exec(createRoles)
	p.Env = append(p.Env, "TOKEN_SECRET="+harness.Secret, "WEBHOOK_SECRET="+harness.WebhookSecret)
	return &site{Project: p, t: t, binary: binary, sessions: map[string]*harness.Session{}}
}

// A step is one thing that a user does, and what comes of it.
type step struct {
	// Do is a key of actions.
	Do string `json:"do"`
	// As is a database role, or the user of a token.
	As     string            `json:"as,omitempty"`
	Args   []string          `json:"args,omitempty"`
	Answer []json.RawMessage `json:"answer,omitempty"`
}

func (s step) String() string {
	return fmt.Sprintf("%s %.400s", strings.TrimSpace(s.Do+" "+s.As), strings.Join(s.Args, " "))
}

// An action takes a step, and returns its answer as JSON values.
type action struct {
	take func(s *site, as string, args []string) []json.RawMessage
	// unordered means that the order of the values says nothing.
	unordered bool
}

// actions are named by the transcripts of every release, so each must keep its meaning.
var actions = map[string]action{
	"migrate":   {take: (*site).migrate},
	"run":       {take: (*site).run},
	"print":     {take: (*site).print},
	"exec":      {take: (*site).exec},
	"rows":      {take: (*site).rows, unordered: true},
	"ingest":    {take: (*site).ingest},
	"scan":      {take: (*site).scan},
	"write":     {take: (*site).write},
	"serve":     {take: (*site).serve},
	"stop":      {take: (*site).stop},
	"query":     {take: (*site).query},
	"get":       {take: (*site).get},
	"delivered": {take: (*site).delivered},
}

func (s *site) take(next step) []json.RawMessage {
	action, known := actions[next.Do]
	if !known {
		s.t.Fatalf("unknown step: %s", next)
	}
	return action.take(s, next.As, next.Args)
}

func (s *site) start(args ...string) *harness.Process {
	return s.StartCommand(s.Command(s.binary, args...))
}

func (s *site) succeed(args ...string) harness.Outcome {
	s.t.Helper()
	outcome := s.start(args...).Wait()
	if outcome.Code != 0 {
		s.t.Fatalf("cindex %s: %s", strings.Join(args, " "), outcome)
	}
	return outcome
}

func (s *site) compile() { s.succeed("compile", "filters", "migrations") }

// migrate compiles, and applies the folder with plain tern.
func (s *site) migrate(string, []string) []json.RawMessage {
	s.compile()
	s.Tern("migrate")
	return nil
}

// run answers with a command's exit status, unless that is 0.
func (s *site) run(_ string, args []string) []json.RawMessage {
	return s.failure(args, s.start(args...).Wait())
}

// print is run, followed by the JSON values that the command printed.
func (s *site) print(_ string, args []string) []json.RawMessage {
	outcome := s.start(args...).Wait()
	answer := s.failure(args, outcome)
	for decoder := json.NewDecoder(strings.NewReader(outcome.Stdout)); decoder.More(); {
		var value json.RawMessage
		must(s.t, decoder.Decode(&value))
		answer = append(answer, value)
	}
	return answer
}

func (s *site) failure(args []string, outcome harness.Outcome) []json.RawMessage {
	if outcome.Code == 0 {
		return nil
	}
	s.t.Logf("cindex %s: exit status %d\n%s", strings.Join(args, " "), outcome.Code, outcome.Stderr[max(0, strings.LastIndex(outcome.Stderr, "cindex: ")):])
	return []json.RawMessage{s.encode(fmt.Sprintf("exit status %d", outcome.Code))}
}

func (s *site) session(role string) *harness.Session {
	if s.sessions[role] == nil {
		s.sessions[role] = s.Login(role, role)
		// The first release showed the rows of an index in any state.
		s.sessions[role].Exec("SET TimeZone = 'UTC'; SET jit = off; SET cindex.allow_stale = on")
	}
	return s.sessions[role]
}

// exec runs statements, which must succeed.
func (s *site) exec(role string, args []string) []json.RawMessage {
	s.session(role).Exec(args[0])
	return nil
}

// rows answers with an object for each row of a query, or with the SQLSTATE of its error.
func (s *site) rows(role string, args []string) (answer []json.RawMessage) {
	rows, err := s.session(role).TryRows("SELECT to_jsonb(answer.*) FROM (" + args[0] + ") AS answer")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		if refusal.Code != "CX003" && refusal.Code != "42501" {
			s.t.Log(err)
		}
		return []json.RawMessage{s.encode("SQLSTATE " + refusal.Code)}
	}
	must(s.t, err)
	for _, row := range rows {
		// The first release's store had no such view, so no grant on it was recorded.
		if !strings.Contains(row, `"ledger.__cindex_revisions"`) {
			answer = append(answer, json.RawMessage(row))
		}
	}
	return answer
}

// ingest appends the lines of a recording to the local store, as its owner.
func (s *site) ingest(_ string, lines []string) []json.RawMessage {
	path := filepath.Join(s.t.TempDir(), "ledger.jsonl")
	must(s.t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	s.succeed("ingest", "file", path, "--pqs-url", s.Owner.URL, "--pqs-schema", harness.Schema)
	return nil
}

// write takes a path in the project, and the file's text.
func (s *site) write(_ string, args []string) []json.RawMessage {
	s.WriteFile(args[0], args[1])
	return nil
}

func (s *site) encode(value any) json.RawMessage {
	text, err := json.Marshal(value)
	must(s.t, err)
	return text
}

// replay takes the steps, and reports each answer that differs from the recorded one.
func (s *site) replay(steps []step) {
	s.t.Helper()
	const enough = 8
	differences := 0
	for i, next := range steps {
		answer := s.take(next)
		diff := compare(s.t, withNoServer(next), withoutCorrections(answer), actions[next.Do].unordered)
		if diff == "" || s.withholdsRedacted(next, answer) || s.reportsBlockedSwap(next, answer) || s.refusesID(next, answer) {
			continue
		}
		s.t.Errorf("step %d, %s\nafter %s\n(- the release, + this build):\n%s", i, next, lastChange(steps[:i]), diff)
		if differences++; differences == enough {
			s.t.Fatalf("stopping after %d differences", enough)
		}
	}
}

// withNoServer gives the recorded answer as it is due now. The first release called a webhook enabled although no server ran.
func withNoServer(asked step) []json.RawMessage {
	if asked.Do != "print" || !strings.HasPrefix(strings.Join(asked.Args, " "), "deliveries status") {
		return asked.Answer
	}
	due := make([]json.RawMessage, len(asked.Answer))
	for i, text := range asked.Answer {
		due[i] = json.RawMessage(strings.ReplaceAll(string(text), `"enabled"`, `"unserved"`))
	}
	return due
}

// withholdsRedacted reports whether an answer refuses a rollup that may count a redacted record. The first release served those.
func (s *site) withholdsRedacted(asked step, answer []json.RawMessage) bool {
	if len(answer) != 1 || !slices.Contains([]string{`"SQLSTATE CX006"`, `"503 index_not_current"`}, string(answer[0])) {
		return false
	}
	doubted := s.Rows(`SELECT r.name FROM cindex_internal.served AS r JOIN cindex_internal.expiries AS e USING (generation)
		WHERE r.plan ? 'index' AND 'redacted' = ANY (e.doubts)`)
	return slices.ContainsFunc(doubted, func(name string) bool { return strings.HasSuffix(asked.Args[0], name) })
}

// reportsBlockedSwap reports whether a refresh failed only because a swap is blocked. The first release exited with 0 then.
func (s *site) reportsBlockedSwap(asked step, answer []json.RawMessage) bool {
	return asked.Do == "run" && asked.Args[0] == "refresh" && len(answer) == 1 && string(answer[0]) == `"exit status 1"` &&
		s.Value(`SELECT bool_or(next ->> 'state' = 'blocked') AND bool_and(state IN ('live', 'waiting', 'removed')) FROM cindex._status`) == "t"
}

// lastChange names the latest steps that are not questions.
func lastChange(steps []step) string {
	var changes []string
	for _, earlier := range slices.Backward(steps) {
		if len(changes) < 3 && slices.Contains([]string{"migrate", "run", "exec", "ingest"}, earlier.Do) {
			changes = slices.Insert(changes, 0, fmt.Sprintf("%.60s", earlier))
		}
	}
	return strings.Join(changes, "; ")
}
