package scan

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// everyName is needed by a filter that does not name what it reads.
const everyName = "*"

var (
	//go:embed sql/keep.sql
	keepSQL string
	//go:embed sql/reread.sql
	rereadSQL string
)

// A need is a template or a choice that some index reads.
type need struct {
	Choice bool   `json:"choice"`
	Name   string `json:"name"`
}

func readNeeds(ctx context.Context, pool *pgxpool.Pool) ([]need, error) {
	rows, _ := pool.Query(ctx, "SELECT DISTINCT choice, name FROM cindex_internal.scan_needs ORDER BY 1, 2") // CollectRows returns the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[need])
}

// A selector keeps the events that are needed, and notes what the catalog must learn of the rest.
type selector struct {
	needs []need
	kept  map[need]bool
	// names finds an interface by Module:Entity, since Scan gives only its package's id.
	names      map[string][]string
	interfaces map[string]bool
	notes      *pgx.Batch
	rejected   int
	// clash is set once an exercise could belong to two names. To pick one would starve the other's indexes.
	clash error
}

func newSelector(needs []need) *selector {
	s := &selector{needs: needs, kept: map[need]bool{}, names: map[string][]string{}, interfaces: map[string]bool{}, notes: &pgx.Batch{}}
	for _, n := range needs {
		s.kept[n] = true
		if !n.Choice {
			s.names[entityOf(n.Name)] = append(s.names[entityOf(n.Name)], n.Name)
		}
	}
	return s
}

func (s *selector) outdated(ctx context.Context, pool *pgxpool.Pool) (bool, error) {
	needs, err := readNeeds(ctx, pool)
	return !slices.Equal(needs, s.needs), err
}

func (s *selector) keeps(choice bool, name string) bool {
	return s.kept[need{choice, name}] || s.kept[need{choice, everyName}]
}

func (s *selector) selectEvents(offset int64, nodes []*event) []ledger.Event {
	events := []ledger.Event{}
	for node, e := range nodes {
		out := e.toLedger(int32(node), s.interfaceOf(e))
		name := string(out.ChoiceOwner())
		if out.Kind == ledger.Exercised {
			name += ":" + out.Choice
		}
		switch {
		case s.keeps(out.Kind == ledger.Exercised, name) && !s.rejects(offset, &out, e.flaw()):
			events = append(events, out)
		case out.Consuming && s.keeps(false, string(out.Template)):
			events = append(events, ledger.Event{NodeID: out.NodeID, Kind: ledger.Archived, ContractID: out.ContractID, Template: out.Template})
		}
	}
	return events
}

func (s *selector) interfaceOf(e *event) ledger.Name {
	if e.InterfaceID == "" {
		return ""
	}
	entity := entityOf(e.InterfaceID)
	if !s.interfaces[entity] {
		s.interfaces[entity] = true
		s.notes.Queue("INSERT INTO cindex_internal.scan_interfaces VALUES ($1) ON CONFLICT DO NOTHING", entity)
	}
	names := s.names[entity]
	if len(names) == 0 {
		return ledger.Name(e.InterfaceID)
	}
	if len(names) > 1 {
		s.clash = fmt.Errorf("indexes name both %s and %s, and Scan does not give an interface's package name: "+
			"remove the filter with the wrong one, migrate, and `cindex drop` its index", names[0], names[1])
	}
	return ledger.Name(names[0])
}

func (s *selector) rejects(offset int64, e *ledger.Event, flaw string) bool {
	if flaw == "" {
		return false
	}
	s.rejected++
	s.notes.Queue("INSERT INTO cindex_internal.scan_unrendered VALUES ($1, $2, $3, $4, nullif($5, ''), $6) ON CONFLICT DO NOTHING",
		offset, e.NodeID, e.ContractID, string(e.ChoiceOwner()), e.Choice, flaw)
	return true
}

// commitNotes must come before the transactions are stored. No index reads a note until then.
func (s *selector) commitNotes(ctx context.Context, pool *pgxpool.Pool) error {
	if s.clash != nil {
		return s.clash
	}
	notes := s.notes
	if notes.Len() == 0 {
		return nil
	}
	s.notes = &pgx.Batch{}
	return pool.SendBatch(ctx, notes).Close()
}
