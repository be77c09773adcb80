package participant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

// tokenStandard is asked for by default, as far as the participant knows it.
var tokenStandard = []string{
	"splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding",
	"splice-api-token-holding-v2:Splice.Api.Token.HoldingV2:Holding",
	"splice-api-token-transfer-instruction-v1:Splice.Api.Token.TransferInstructionV1:TransferInstruction",
	"splice-api-token-transfer-instruction-v1:Splice.Api.Token.TransferInstructionV1:TransferFactory",
	"splice-api-token-transfer-instruction-v2:Splice.Api.Token.TransferInstructionV2:TransferInstruction",
	"splice-api-token-transfer-instruction-v2:Splice.Api.Token.TransferInstructionV2:TransferFactory",
	"splice-api-token-allocation-v1:Splice.Api.Token.AllocationV1:Allocation",
	"splice-api-token-allocation-v2:Splice.Api.Token.AllocationV2:Allocation",
	"splice-api-token-transfer-events-v2:Splice.Api.Token.TransferEventsV2:EventLog",
}

// scope is what the streams ask for.
type scope struct {
	// parties is empty for every hosted party.
	parties []string
	// filters are the names that installed filters read, and wanted every type that was looked up.
	filters, wanted []string
	// isInterface has the types that the participant knows.
	isInterface map[string]bool
	// packageOf maps an interface's Module:Entity to its package's name, or to "" if two share it.
	packageOf map[string]string
	// declared has the names that the store was told of.
	declared map[string]bool
	// end is the ledger end when the types were looked up.
	end int64
}

// interfaces lists those that the participant knows.
func (s *scope) interfaces() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.isInterface)), func(name string) bool { return !s.isInterface[name] })
}

func (s *scope) format() object {
	filters := []object{identifierFilter("WildcardFilter", object{})}
	for _, name := range s.interfaces() {
		filters = append(filters, interfaceFilter(name))
	}
	return eventFormat(s.parties, filters...)
}

// findParties returns the configured parties, or else those that the token's user may read.
func (r *reader) findParties(ctx context.Context) ([]string, error) {
	if len(r.Parties) > 0 || !r.client.tokens.configured() {
		return slices.Compact(slices.Sorted(slices.Values(r.Parties))), nil
	}
	type right *struct{ Value struct{ Party string } }
	var found struct {
		User   struct{ ID string }
		Rights []struct {
			Kind struct{ CanReadAs, CanActAs, CanReadAsAnyParty, CanActAsAnyParty right }
		}
	}
	err := r.client.call(ctx, "/v2/authenticated-user", nil, &found)
	if err == nil {
		err = r.client.call(ctx, "/v2/users/"+url.PathEscape(found.User.ID)+"/rights", nil, &found)
	}
	if err != nil {
		return nil, fmt.Errorf("find the token's parties, as [sources.ledger] lists none: %w", err)
	}
	var parties []string
	for _, granted := range found.Rights {
		if granted.Kind.CanReadAsAnyParty != nil || granted.Kind.CanActAsAnyParty != nil {
			return nil, nil
		}
		for _, one := range []right{granted.Kind.CanReadAs, granted.Kind.CanActAs} {
			if one != nil {
				parties = append(parties, one.Value.Party)
			}
		}
	}
	if parties == nil {
		return nil, fmt.Errorf("ledger user %.128q may read as no party: grant it CanReadAs", found.User.ID)
	}
	slices.Sort(parties)
	return slices.Compact(parties), nil
}

func (r *reader) filterNames(ctx context.Context) ([]string, error) {
	names, err := r.store.NamesOfFilters(ctx, "pqs")
	if errors.Is(err, store.ErrFiltersHidden) {
		r.hidden.Do(func() {
			r.Logger.Warn("cannot see the installed filters: grant the right, or list their interfaces in [sources.ledger]", "error", err.Error())
		})
		return nil, nil
	}
	slices.Sort(names)
	return names, err
}

// findTypes asks the participant about each wanted name, since one that it does not know
// would fail a whole stream. The store learns those that it knows.
func (r *reader) findTypes(ctx context.Context) (err error) {
	s := &r.scope
	if s.filters, err = r.filterNames(ctx); err != nil {
		return err
	}
	asked := map[string]bool{}
	for _, name := range slices.Concat(s.filters, r.Interfaces, tokenStandard, r.saved.Types) {
		parts := filterName.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		owner, choice := parts[1], parts[2]
		if _, known := s.isInterface[owner]; !known && !asked[owner] {
			if err := r.lookUp(ctx, owner); err != nil {
				return err
			}
		}
		asked[owner] = true
		if isInterface, known := s.isInterface[owner]; known && !s.declared[name] {
			if err := r.store.ExpectType(ctx, ledger.Name(owner), isInterface, choice); err != nil {
				return err
			}
			s.declared[name] = true
		}
	}
	s.wanted = slices.Sorted(maps.Keys(asked))
	return nil
}

func (r *reader) lookUp(ctx context.Context, name string) error {
	s := &r.scope
	knows := func(filter object) error {
		_, err := r.client.fetch(ctx, "/v2/updates?limit=1", updatesRequest(eventFormat(s.parties, filter), s.end, &s.end))
		return err
	}
	err := knows(interfaceFilter(name))
	if err == nil {
		pkg, entity, _ := strings.Cut(name, ":")
		if _, taken := s.packageOf[entity]; taken {
			pkg = ""
		}
		s.isInterface[name], s.packageOf[entity] = true, pkg
	}
	if !hasStatus(err, http.StatusNotFound) {
		return err
	}
	if slices.Contains(tokenStandard, name) {
		return nil
	}
	switch err = knows(identifierFilter("TemplateFilter", object{"templateId": "#" + name})); {
	case err == nil:
		s.isInterface[name] = false
	case hasStatus(err, http.StatusNotFound):
		r.Logger.Warn("the participant does not know a name yet: check it, or upload its package", "name", name)
		return nil
	}
	return err
}
