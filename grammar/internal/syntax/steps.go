package syntax

import "slices"

// extend applies steps to subject. Steps with constant operands add no loop, so
// they join the subject's own path and `(.a).b` is `.a.b`.
func extend(start Pos, subject Node, steps []Step) Node {
	if path, ok := subject.(*Path); ok && !slices.ContainsFunc(steps, isComputed) {
		path.Steps = append(path.Steps, steps...)
		return path
	}
	if len(steps) == 0 {
		return subject
	}
	return &Path{Pos: start, Subject: subject, Steps: steps}
}

func isComputed(step Step) bool {
	return slices.ContainsFunc([]Node{step.Index, step.From, step.To}, func(operand Node) bool {
		_, constant := Constant(operand)
		return operand != nil && !constant
	})
}

func (p *parser) steps() []Step {
	var steps []Step
	for p.token.kind == tokenField || p.token.text == "." || p.token.text == "[" {
		step := p.step()
		step.Optional = p.optional()
		steps = append(steps, step)
	}
	return steps
}

func (p *parser) step() Step {
	start := p.next()
	switch {
	case start.kind == tokenField:
		return Step{Pos: start.Pos, Index: &Literal{Pos: start.Pos, Kind: String, Value: start.text[1:]}}
	case start.text == "[" || p.accept("["):
		step := p.bracket(start.Pos)
		p.expect("]")
		return step
	case p.token.text == `"`:
		return Step{Pos: start.Pos, Index: p.string()}
	}
	p.unexpected("a key after `.`")
	return Step{}
}

func (p *parser) bracket(start Pos) Step {
	if p.token.text == "]" {
		return Step{Pos: start, Kind: StepIterate}
	}
	if p.accept(":") {
		return Step{Pos: start, Kind: StepSlice, To: p.expression()}
	}
	first := p.expression()
	if !p.accept(":") {
		return Step{Pos: start, Index: first}
	}
	slice := Step{Pos: start, Kind: StepSlice, From: first}
	if p.token.text != "]" {
		slice.To = p.expression()
	}
	return slice
}

func (p *parser) optional() bool {
	found := false
	for p.accept("?") {
		found = true
	}
	return found
}
