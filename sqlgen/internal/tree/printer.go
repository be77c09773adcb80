package tree

import "strings"

const (
	lineWidth = 110
	// maxIndent keeps the text linear in the size of a deeply nested tree.
	maxIndent = 24
)

// printer lays SQL out by groups: a group stays on one line when it fits, and
// otherwise breaks at each of its own gaps.
type printer struct {
	out    strings.Builder
	column int
	depth  int
	// flat is set inside a group that fits on its line.
	flat bool
	// measuring is set while trying a group on one line. Nothing is written,
	// and the attempt is abandoned at the end of the line.
	measuring bool
}

// Print returns a statement's text, without a closing semicolon.
func Print(s Statement) string {
	var p printer
	s.statement(&p)
	return p.out.String()
}

// PrintExpr returns an expression's text.
func PrintExpr(e Expr) string {
	var p printer
	e.expr(&p)
	return p.out.String()
}

func (p *printer) text(s string) {
	p.column += len(s)
	if !p.measuring {
		p.out.WriteString(s)
	}
}

func (p *printer) newline() {
	if p.measuring {
		p.column = lineWidth + 1
		return
	}
	p.out.WriteByte('\n')
	p.column = 0
	p.text(strings.Repeat("  ", min(p.depth, maxIndent)))
}

// gap is a place to break the line. It prints filler when the group fits.
func (p *printer) gap(filler string) {
	if p.flat {
		p.text(filler)
	} else {
		p.newline()
	}
}

func (p *printer) fits(body func()) bool {
	start := p.column
	p.measuring, p.flat = true, true
	body()
	fits := p.column <= lineWidth
	p.measuring, p.flat, p.column = false, false, start
	return fits
}

func (p *printer) group(body func()) {
	switch {
	case p.measuring && p.column > lineWidth:
	case p.flat:
		body()
	default:
		p.flat = p.fits(body)
		body()
		p.flat = false
	}
}

func (p *printer) indented(body func()) {
	p.depth++
	body()
	p.depth--
}

func (p *printer) bracketed(open, closing string, breakable bool, body func()) {
	p.text(open)
	if breakable {
		p.group(func() {
			p.indented(func() {
				p.gap("")
				body()
			})
			p.gap("")
		})
	} else {
		body()
	}
	p.text(closing)
}

// bracketedAfter prints body after a keyword, or indented below it.
func (p *printer) bracketedAfter(keyword string, body func()) {
	p.text(keyword)
	p.group(func() {
		p.indented(func() {
			p.gap(" ")
			body()
		})
	})
}

func (p *printer) list(items []Expr) {
	for i, item := range items {
		if i > 0 {
			p.text(",")
			p.gap(" ")
		}
		item.expr(p)
	}
}

// filled prints a list with as many items on each line as fit.
func (p *printer) filled(items []Expr) {
	for i, item := range items {
		if i > 0 {
			p.text(",")
			if p.flat || p.fits(func() { item.expr(p) }) {
				p.text(" ")
			} else {
				p.newline()
			}
		}
		item.expr(p)
	}
}

func (p *printer) operand(e Expr) {
	switch e := e.(type) {
	case Infix, Prefix, Postfix:
		List{e}.expr(p)
	case Keyword:
		if strings.HasPrefix(string(e), "-") {
			List{e}.expr(p)
		} else {
			e.expr(p)
		}
	default:
		e.expr(p)
	}
}

func (p *printer) comment(text string) {
	if text == "" {
		return
	}
	for _, line := range commentLines(text) {
		p.text(line)
		p.newline()
	}
}
