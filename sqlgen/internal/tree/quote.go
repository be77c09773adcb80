package tree

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Migrations pass through tern, which expands two opening braces as a template
// and looks for its markers, which begin with four hyphens, even inside strings.
// Editors and git rewrite line ends. So user text never shows any of these.

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// hazard reports whether r, which follows previous, must be written as an escape.
func hazard(previous, r rune) bool {
	return !unicode.IsPrint(r) || r == '\\' || (r == previous && (r == '{' || r == '-'))
}

// escape rewrites each hazard in s with format, and reports whether it met any.
func escape(s string, format func(rune) string) (string, bool) {
	var out strings.Builder
	var previous rune
	escaped := false
	for _, r := range s {
		if hazard(previous, r) {
			out.WriteString(format(r))
			escaped = true
		} else {
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String(), escaped
}

// QuoteString returns s as a string constant that means the same whatever standard_conforming_strings is.
func QuoteString(s string) string {
	body, escaped := escape(strings.ReplaceAll(s, "'", "''"), func(r rune) string {
		switch {
		case r == '\\':
			return `\\`
		case r < unicode.MaxASCII:
			return fmt.Sprintf(`\x%02x`, r)
		}
		return fmt.Sprintf(`\U%08x`, r)
	})
	if escaped {
		return "E'" + body + "'"
	}
	return "'" + body + "'"
}

// QuoteName returns name as an identifier, quoted only where it must be.
func QuoteName(name string) string {
	if plainName.MatchString(name) && !keywords[name] {
		return name
	}
	body, escaped := escape(strings.ReplaceAll(name, `"`, `""`), func(r rune) string {
		return fmt.Sprintf(`\+%06x`, r)
	})
	if escaped {
		return `U&"` + body + `"`
	}
	return `"` + body + `"`
}

// commentLines returns text as SQL comments, with a space wedged into anything that tern would act on.
func commentLines(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		safe, _ := escape(strings.TrimSpace(line), func(r rune) string {
			switch {
			case r == '\\':
				return `\`
			case unicode.IsPrint(r):
				return " " + string(r)
			}
			return " "
		})
		lines = append(lines, strings.TrimSpace("-- "+safe))
	}
	return lines
}

// dollarQuote returns a tag that does not occur in body.
func dollarQuote(body string) string {
	tag := "$body$"
	for n := 1; strings.Contains(body, tag); n++ {
		tag = fmt.Sprintf("$body%d$", n)
	}
	return tag
}

// Comment returns text as lines of SQL comment, with no line end after the last.
func Comment(text string) string { return strings.Join(commentLines(text), "\n") }
