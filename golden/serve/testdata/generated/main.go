// Command generated calls a server through the clients that oapi-codegen and genqlient made.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/Khan/genqlient/graphql"

	"generated/api"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, rest, graph := context.Background(), must(api.NewClientWithResponses(os.Args[1])), graphql.NewClient(os.Args[1]+"/graphql", nil)

	query := api.FeesQuery{Filter: &api.FeesFilter{Payer: &api.TextTest{Eq: new("bob")}}, Sort: &[]api.FeesSort{api.FeesSortDescendingAmount}}
	for _, fee := range must(rest.QueryFeesWithResponse(ctx, query)).JSON200.Documents {
		fmt.Println(*fee.ContractId, *fee.Amount)
	}
	fmt.Println(len(must(rest.EventsWithResponse(ctx, &api.EventsParams{Index: &[]string{"fees"}})).JSON200.Events), len(must(rest.IndexesWithResponse(ctx)).JSON200.Indexes))

	for _, fee := range must(LargeFees(ctx, graph, &FeesFilter{Serial: &BigIntComparison{Gt: new("7")}}, []FeesOrder{{Amount: new(DirectionDesc)}}, nil)).Fees.Nodes {
		fmt.Println(*fee.Contract_id, *fee.Serial)
	}
	for _, total := range must(FeeTotals(ctx, graph, &FeesGrouping{Payer: new(true)}, nil)).FeesTotals.Nodes {
		fmt.Println(*total.Group.Payer, total.Count)
	}
}
