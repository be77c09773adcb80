package shape

import (
	"slices"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// An item is one of the rows that `each` makes of a record. Whatever befalls the record befalls all of
// them, since every statement that undoes, ends, erases or expires rows finds them by the record's key.

func (s *Shape) splitIntoItems() {
	s.Reserved = append(s.Reserved, Reserved{Column: catalog.Column{Name: catalog.ItemColumn, Type: "integer", NotNull: true}, Nameable: true})
	s.Traits.Items, s.Traits.Order = true, s.withItem(s.Traits.Order)
	if slices.Equal(s.TableOrder, s.TableKey) {
		s.TableOrder = s.withItem(s.TableOrder)
	}
	s.TableKey = s.withItem(s.TableKey)
}

// withItem adds to some columns the one that tells a record's rows apart, if it can have several.
func (s *Shape) withItem(columns []string) []string {
	if s.Items {
		return append(slices.Clip(columns), catalog.ItemColumn)
	}
	return columns
}
