package authoring_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
)

func parsedFilter(t *testing.T, source, where, column string) []*grammar.Filter {
	parsed, err := grammar.Parse("f.toml", fmt.Appendf(nil, "name = 'f'\nsource = '%s'\nversion = 2\nwhere = '%s'\n[select]\nc = '%s'\n", source, where, column))
	must(t, err)
	return []*grammar.Filter{parsed}
}

func TestMistakesAreNamed(t *testing.T) {
	dars := []*compiler.DAR{parse(t, app(decimalType))}
	for _, c := range [][4]string{
		{"lifecycle", `.template_fqn == "app:Main:Ioo"`, "1", "Did you mean `Main:Iou`"},
		{"exercises", `.choice_fqn == "app:Main:Iou:Pey"`, "1", "Did you mean `Pay`"},
		{"exercises", isIou + ` and .choice == "Pey"`, "1", "Did you mean `Pay`"},
		{"exercises", isIou, ".argument.too", "Did you mean `to`"},
		{"exercises", isIou, ".result.x", "Numeric 10 has no field `x`"},
		{"lifecycle", isIou + ` and .payload.ownr == "a"`, "1", "Did you mean `owner`"},
		{"lifecycle", isIou, ".payload.amont", "f.toml:6:14"},
		{"lifecycle", isIou, ".payload | .lock.next.untl", "Did you mean `until`"},
		{"lifecycle", isIou, ".payload.legs | map({x: .}) | first | .x.fe", "Did you mean `fee`"},
		{"lifecycle", isIou, "[.payload.byParty[][1].fe]", "Did you mean `fee`"},
		{"lifecycle", isIou, "[.payload.byName | to_entries[].value.fe]", "Did you mean `fee`"},
		{"lifecycle", isIou, ".payload.state.value.fe", "Did you mean `fee`"},
		{"lifecycle", isIou, `.payload.state.tag == "Payd"`, "Did you mean `Paid`"},
		{"lifecycle", isIou, "[.payload.owner[]]", "Party has no elements"},
		{"lifecycle", isIou, "time(.payload.amount)", "does not fit time()"},
	} {
		_, err := compiler.Refine(parsedFilter(t, c[0], c[1], c[2]), dars)
		mentions(t, err, c[3])
	}
}

func TestMisspeltPackageIsNamed(t *testing.T) {
	dar := parse(t, app(decimalType))
	broken, _ := dar.Breaks(parsedFilter(t, "lifecycle", `.template_fqn == "apps:Main:Iou"`, "1"), nil)
	mentions(t, broken, "Did you mean `app`")
	for _, name := range []string{"app2:Main:Iou", "apps:Main:Other", "other:Main:Iou"} {
		if broken, _ := dar.Breaks(parsedFilter(t, "lifecycle", fmt.Sprintf(".template_fqn == %q", name), "1"), nil); len(broken) > 0 {
			t.Errorf("%s: %v", name, broken)
		}
	}
}

func TestColumnTypes(t *testing.T) {
	dars := []*compiler.DAR{parse(t, app(decimalType))}
	for _, c := range [][3]string{
		{isIou, ".payload.amount", "numeric"},
		{isIou, ".payload.box.item", "bigint"},
		{isIou, ".payload.lock.until", "timestamptz"},
		{isIou, ".payload.open", "boolean"},
		{isIou, ".payload.state.tag", "text"},
		{isIou, ".payload.legs[0].fee", "numeric"},
		{isIou, ".payload.legs", "jsonb"},
		{isIou, `.payload.amount // "none"`, "jsonb"},
		{isIou, ".payload.amount | tostring", "text"},
		{isIou + ` or .template_fqn == "other:Main:Iou"`, ".payload.amount", "jsonb"},
		{`.template_fqn == "other:Main:Iou"`, ".payload.anything", "jsonb"},
	} {
		refined, err := compiler.Refine(parsedFilter(t, "lifecycle", c[0], c[1]), dars)
		must(t, err)
		plan, err := compiler.Compile(refined)
		must(t, err)
		if got := plan.Explanations[0].Columns[0].Type; got != c[2] {
			t.Errorf("%s where %s is %s, not %s", c[1], c[0], got, c[2])
		}
	}
}

func TestBreaks(t *testing.T) {
	old := []*compiler.DAR{parse(t, app(decimalType, "fee"))}
	for _, c := range []struct {
		column string
		amount []byte
		inUse  []*compiler.DAR
		want   string
	}{
		{".payload.fee", decimalType, nil, "Main:Iou has no field `fee`"},
		{"decimal(.payload.amount)", textType, nil, "Main:Iou.amount is Text"},
		{"decimal(.payload.amount)", optional(decimalType), nil, "Main:Iou.amount is optional"},
		{".payload.amount", partyType, old, "Main:Iou.amount is Party"},
		{".payload.amount", partyType, nil, ""},
		{"time(.payload.lock.until)", decimalType, old, ""},
		{`decimal(.payload.amount // "0")`, optional(decimalType), nil, ""},
		{"if .payload.amount == null then null else decimal(.payload.amount) end", optional(decimalType), nil, ""},
	} {
		broken, _ := parse(t, app(c.amount)).Breaks(parsedFilter(t, "lifecycle", isIou, c.column), c.inUse)
		if c.want != "" {
			mentions(t, broken, `filter f, column "c": `+c.want)
		} else if len(broken) > 0 {
			t.Errorf("%s: %v", c.column, broken)
		}
	}
}
