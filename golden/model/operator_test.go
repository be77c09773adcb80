package model_test

import (
	"maps"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// resolve answers the first thing that holds up an index, and reports whether there was one.
// It fails if the index has stopped although PQS can deliver all that it needs.
func (h *history) resolve(statuses map[string]runtime.IndexStatus) bool {
	for _, x := range h.indexes {
		s := statuses[x.name]
		if s.State != "live" && h.strict().TryExec("SELECT FROM cindex."+x.name) == nil {
			h.fail(x, s, "it is served as current")
		}
		switch {
		case s.State == "diverged":
			h.acceptDivergence(x, s)
		case s.State == "gap" && strings.Contains(s.Message, "payload was redacted"):
			h.giveUpRevived(x, s)
		case s.State == "gap" || nextState(s) == "gap" && !strings.Contains(s.Next.Message, "payload was redacted"):
			if !x.endangered && !h.pqs.doubtful {
				h.fail(x, s, "it can have lost nothing")
			}
			h.resume(x, runtime.AcceptGap, s.Message)
		case nextState(s) == "gap":
			h.giveUpRevived(x, s)
		case nextState(s) == "blocked" && x.changed && strings.Contains(s.Next.Message, "cindex promote"):
			h.note("promote %s", x.name)
			h.must(h.p.Database().Promote(h.t.Context(), x.name))
		case nextState(s) == "blocked":
			h.unblock(x, s.Next.Message)
		case s.State == "halted" && h.oneIn(2):
			h.erase(h.culprit(x, s).key)
		case s.State != "halted" && nextState(s) == "halted":
			// A rebuild reads history that PQS has regained, and so can meet a bad record that the old version never saw.
			s.Offset = s.Next.Offset
			h.erase(h.culprit(x, s).key)
		default:
			continue
		}
		return true
	}
	return false
}

func (h *history) resume(x *index, resolution runtime.Resolution, message string) {
	h.note("resume %s --%s (%.70s)", x.name, resolution, message)
	h.must(h.p.Database().Resume(h.t.Context(), []string{x.name}, resolution))
	x.incomplete, h.asked = true, true
}

// acceptDivergence follows PQS as it is. After a reset, that gives up what has been pruned since the last refresh, and all that the reset undid.
func (h *history) acceptDivergence(x *index, s runtime.IndexStatus) {
	if !h.pqs.doubtful {
		h.fail(x, s, "PQS can deliver everything again")
	}
	for _, other := range h.indexes {
		other.incomplete = true
		if h.pqs.fork != 0 {
			maps.Copy(other.unread, h.pqs.justLost)
		}
		// PQS 3.4 does not say how far it had pruned by then.
		if h.pqs.fork != 0 && h.pqs.dialect34 {
			maps.Copy(other.unread, h.pqs.gone)
			maps.Copy(other.unread, h.pqs.moved)
		}
	}
	// A reset into history that was pruned already shows nowhere, once the mark has risen again.
	if !h.pqs.intoPruned {
		maps.DeleteFunc(h.pqs.unprovable, func(key string, _ bool) bool { return h.pqs.undone[key] })
	}
	h.resume(x, runtime.AcceptGap, s.Message)
}

// revived returns the contracts of an index's names that are live with no payload.
func (h *history) revived(x *index) (keys []string) {
	for _, r := range h.ledger.records() {
		if x.holdsContracts() && r.live() && (r.hasView || !x.readsViews) && h.pqs.redacted[r.key] && !h.pqs.erased[r.key] && !h.pqs.gone[r.key] {
			keys = append(keys, r.key)
		}
	}
	return keys
}

func (h *history) giveUpRevived(x *index, s runtime.IndexStatus) {
	keys := h.revived(x)
	if len(keys) == 0 {
		h.fail(x, s, "no live contract is redacted")
	}
	for _, key := range keys {
		h.erase(key)
	}
	h.asked = true
}

func (h *history) unblock(x *index, message string) {
	if !x.changed || len(x.resolutions) == 0 || len(h.pqs.gone) == 0 {
		h.t.Fatalf("nothing should block the swap of %s, yet: %s", x.name, message)
	}
	resolution := pick(h, x.resolutions)
	h.resume(x, resolution, message)
	if resolution == runtime.CarryRows {
		maps.Copy(x.unlabelled, h.pqs.gone)
	} else {
		maps.Copy(x.unread, h.pqs.gone)
		maps.Copy(x.unread, h.pqs.moved)
	}
}

// erase redacts a record through cindex.
func (h *history) erase(key string) {
	h.note("cindex redact %s", key)
	h.sync()
	_, err := h.p.Database().Redact(h.t.Context(), key[strings.Index(key, "@")+1:])
	delete(h.pqs.unswept, key)
	// A copy has only the choices that its indexes read.
	if contract, place, isExercise := strings.Cut(key, "@"); isExercise && h.source != h.p &&
		h.p.Owner.Rows("SELECT count(*) FROM exercises(NULL, oldest_offset()) WHERE contract_id = $1 AND exercised_at_offset || ':' || (exercise_event_id).node_id = $2", contract, place)[0] == "0" && err != nil {
		return
	}
	h.must(err)
	h.pqs.erased[key] = true
}
