package typed

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/grammar"
)

// recordField is a field of the record, over all that the `where` can keep.
func (c *checker) recordField(name string) (out value) {
	if name == grammar.ItemField && c.filter.Each != nil {
		return c.item
	} else if _, ok := grammar.FindField(grammar.Fields(c.filter.Source), name); !ok {
		return unknown
	}
	switch name {
	case "template_fqn", "choice_fqn", "choice":
		return one(shape{name: name})
	case "payload", "contract_key", "argument", "result":
		for _, target := range c.targets {
			versions := c.library.Entities(target.Template)
			if len(versions) == 0 {
				out = out.or(unknown)
			}
			for _, entity := range versions {
				out = out.or(c.entityField(entity, target.Choice, name))
			}
		}
		return out
	}
	return unknown
}

func (c *checker) entityField(entity *daml.Entity, choiceName, name string) (out value) {
	switch {
	case name == "payload":
		return c.valueOf(entity.Payload, "")
	case name == "contract_key" && entity.Key == nil:
		return unknown
	case name == "contract_key":
		return c.valueOf(entity.Key, "").or(null)
	}
	for _, choice := range entity.Choices {
		switch {
		case choiceName != "" && choiceName != choice.Name:
		case name == "argument":
			out = out.or(c.valueOf(choice.Argument, ""))
		default:
			out = out.or(c.valueOf(choice.Result, "the result of "+choice.Name))
		}
	}
	return out
}

// compared checks a string that is compared with a name or a constructor.
func (c *checker) compared(v value, other grammar.Node) {
	literal, ok := grammar.Constant(other)
	if !ok || literal.Kind != grammar.LiteralString || v.open || len(v.shapes) == 0 {
		return
	}
	if len(v.shapes) == 1 && v.shapes[0].name != "" {
		c.checkName(other, v.shapes[0].name, literal.Value)
		return
	}
	var constructors []string
	for _, s := range v.shapes {
		if c.kind(s) != daml.Enum {
			return
		}
		constructors = append(constructors, c.fieldNames(cmp.Or(s.of, s.tagOf))...)
	}
	if first := v.shapes[0]; !slices.Contains(constructors, literal.Value) {
		c.refuse(other, choose(literal.Value, constructors), "%s has no constructor `%s`", cmp.Or(first.of, first.tagOf), literal.Value)
	}
}

func (c *checker) checkName(at grammar.Node, field, name string) {
	switch cut := strings.LastIndex(name, ":"); {
	case field == "template_fqn":
		c.checkEntity(at, name)
	case field == "choice_fqn" && cut >= 0:
		if c.checkEntity(at, name[:cut]) {
			c.checkChoice(at, name[cut+1:], []string{name[:cut]})
		}
	case field == "choice":
		var owners []string
		for _, target := range c.targets {
			if len(c.library.Entities(target.Template)) == 0 {
				return
			}
			owners = merged(owners, []string{target.Template})
		}
		c.checkChoice(at, name, owners)
	}
}

func (c *checker) checkEntity(at grammar.Node, name string) (known bool) {
	known = len(c.library.Entities(name)) > 0
	if !known && c.library.Covers(name) {
		c.refuse(at, c.nearestEntity(name), "the package has no template or interface `%s`", name)
	} else if !known {
		c.checkPackage(at, name)
	}
	return known
}

// majorVersion ends the name of a package that replaces another, as in app-v2.
var majorVersion = regexp.MustCompile(`-?v?[0-9]+$`)

// checkPackage warns of a package that is not here, when one spelt nearly alike has the template or interface.
func (c *checker) checkPackage(at grammar.Node, name string) {
	packageName, rest, _ := strings.Cut(name, ":")
	var owners []string
	for _, other := range c.library.Names() {
		owner, ok := strings.CutSuffix(other, ":"+rest)
		if ok && majorVersion.ReplaceAllString(owner, "") != majorVersion.ReplaceAllString(packageName, "") {
			owners = append(owners, owner)
		}
	}
	if hint := grammar.DidYouMean(packageName, owners); hint != "" {
		c.warn(at, hint, "no DAR has the package `%s`", packageName)
	}
}

// nearestEntity prefers the same name in another module. It measures without the package, which would make all names look near.
func (c *checker) nearestEntity(name string) string {
	packageName, rest, _ := strings.Cut(name, ":")
	var candidates []string
	for _, other := range c.library.Names() {
		if short, ok := strings.CutPrefix(other, packageName+":"); ok {
			if strings.HasSuffix(other, ":"+rest[strings.LastIndex(rest, ":")+1:]) {
				return "Did you mean `" + short + "`?"
			}
			candidates = append(candidates, short)
		}
	}
	return cmp.Or(grammar.DidYouMean(rest, candidates), "`cindex dar list` shows what it has.")
}

func (c *checker) checkChoice(at grammar.Node, name string, owners []string) {
	var names []string
	for _, owner := range owners {
		for _, entity := range c.library.Entities(owner) {
			for _, choice := range entity.Choices {
				names = append(names, choice.Name)
			}
		}
	}
	if len(owners) > 0 && !slices.Contains(names, name) {
		c.refuse(at, choose(name, names), "%s has no choice `%s`", strings.Join(owners, " or "), name)
	}
}
