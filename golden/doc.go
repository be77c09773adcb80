// Package golden holds the tests that cross package borders. It exports nothing.
// CONTRIBUTING.md says what each folder holds.
package golden
