// Package examples holds ready filters. None of them needs editing: party ids are parameters.
// Each file opens with the question that it answers.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed */*.toml
var embedded embed.FS

// A Set is a folder of filters.
type Set string

const (
	// Single has those for Canton Coin and the CIP-0056 token standard that are installed one by one.
	Single Set = "filters"
	// LedgerWide has those behind GraphQL's ledger-wide queries.
	LedgerWide Set = "ledgerwide"
	// Network has those that index the network's public data from Scan.
	Network Set = "network"
	// Tokens has each party's statement, balances, pending transfers and deposits.
	Tokens Set = "tokens"
	// OrderBook has orders, fills and candles, for the exchange of the synthetic ledger.
	OrderBook Set = "orderbook"
)

// Files returns one NAME.toml for each filter, at the root.
func (s Set) Files() fs.FS {
	files, err := fs.Sub(embedded, string(s))
	if err != nil {
		panic(err) // Sub fails only on a malformed path.
	}
	return files
}

// Ledger is a short synthetic ledger file. The folder tests has the rows that the examples make of it.
//
//go:embed tests/synthetic.jsonl
var Ledger []byte
