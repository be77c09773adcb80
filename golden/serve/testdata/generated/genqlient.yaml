schema: schema.graphql
operations: [operations.graphql]
generated: graph.go
package: main
optional: pointer
bindings:
  Decimal: {type: string}
  BigInt: {type: string}
  Time: {type: time.Time}
  JSON: {type: encoding/json.RawMessage}
