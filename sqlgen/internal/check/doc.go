// Package check runs printed SQL through PostgreSQL's parser. It only ever
// refuses text and never shapes it, so builds with and without it write the same SQL.
package check
