package graphql

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/live"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

func subscribes(roots []*selection) bool { return len(roots) > 0 && roots[0].parent == "Subscription" }

// followed lists the indexes behind a field of Subscription.
func (s *schema) followed(field string) (names []string) {
	if t, ok := s.tables[field]; ok {
		return []string{t.Name}
	}
	ledgerWide := s.tables[contractsIndex] != nil && s.tables[exercisesIndex] != nil
	for _, index := range s.indexes {
		switch {
		case !index.HoldsRecords():
		case ledgerWide && index.Name != contractsIndex && index.Name != exercisesIndex:
		case field == "contractEvents" && (index.Shape.Records == "exercises" || index.Shape.Records == "transactions"):
		default:
			names = append(names, index.Name)
		}
	}
	return names
}

func (s *Service) subscribe(ctx context.Context, current *schema, root *selection) (results, error) {
	chosen := feed.Selection{Indexes: current.followed(root.name)}
	if chosen.Indexes == nil {
		return nil, refuse(notInstalled, "%s has no index to follow: run `cindex init --ledger-wide`, then compile, migrate and refresh", root.name)
	}
	if party, ok := root.args["party"].(string); ok {
		chosen.Parties = []string{party}
	}
	for _, kind := range list(root.args["kinds"]) {
		chosen.Kinds = append(chosen.Kinds, feed.Kind(strings.ToLower(fmt.Sprint(kind))))
	}
	after, _ := root.args["after"].(string)
	follower, err := s.followers.Follow(ctx, chosen, after)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) *Response {
		event, err := follower.Next(ctx, nil)
		for err == nil && !wanted(root, event) {
			event, err = follower.Next(ctx, nil)
		}
		var response Response
		if err == nil {
			response, err = s.answerEvent(ctx, current, root, event, follower.Cursor())
		}
		if err != nil {
			response.Errors = append(response.Errors, s.present(ctx, err, root))
		}
		return &response
	}, nil
}

func wanted(root *selection, event *feed.Event) bool {
	allows := func(argument, value string) bool { return root.args[argument] == nil || root.args[argument] == value }
	return event.Kind == feed.Rewound || allows("templateId", event.TemplateFQN) && allows("contractId", event.ContractID)
}

// answerEvent fails rather than give part of an event, so that the client can resume before it.
func (s *Service) answerEvent(ctx context.Context, current *schema, root *selection, event *feed.Event, cursor string) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, query.Timeout)
	defer cancel()
	e := &execution{Service: s, schema: current, scope: live.Scope(ctx)}
	values := map[string]any{
		"id": event.ID, "kind": event.Kind, "cursor": cursor, "index": event.Index, "offset": event.Offset, "nodeId": event.NodeID,
		"transactionId": event.TransactionID, "effectiveAt": event.EffectiveAt, "parties": event.Parties,
		"participantId": event.ParticipantID, "synchronizerId": event.SynchronizerID,
	}
	if event.Key != "" {
		values["key"] = event.Key
	} else if event.Kind != feed.Rewound {
		values["contractId"], values["templateId"] = event.ContractID, event.TemplateFQN
	}
	if event.Item != nil {
		values["item"] = *event.Item
	}
	if event.Reason != "" {
		values["reason"] = string(event.Reason)
	}
	if event.Document != nil {
		values["document"] = event.Document
		if t, typed := current.tables[root.name]; typed {
			var d document
			if err := json.Unmarshal(event.Document, &d); err != nil {
				return Response{}, err
			}
			rows := rowsOf([]document{d})
			if err := e.relate(ctx, level{table: t, rows: rows, fields: root.under("document")}, query.Request{AllowStale: root.allowsStale()}); err != nil {
				return Response{}, err
			}
			values["document"] = t.nodes(rows)[0]
		}
	}
	if e.writeObject([]*selection{root}, func(*selection) any { return fixed(values) }); len(e.out) > maxAnswerBytes {
		return Response{}, tooLarge()
	}
	return Response{Data: e.out}, nil
}
