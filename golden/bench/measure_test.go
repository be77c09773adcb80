package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// samples are the times of one contender.
type samples []time.Duration

// quantile is by nearest rank.
func (s samples) quantile(q float64) time.Duration {
	return slices.Sorted(slices.Values(s))[int(math.Ceil(q*float64(len(s))))-1]
}

func (s samples) median() time.Duration {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s samples) p95() time.Duration { return s.quantile(0.95) }

// over is the ratio of two medians.
func (s samples) over(other samples) float64 { return float64(s.median()) / float64(other.median()) }

// interleave runs each contender n times. A contender returns the time of the part that
// counts. Each round starts one contender later, so that none always follows the same one.
func interleave(n int, contenders ...func() time.Duration) []samples {
	times := make([]samples, len(contenders))
	for round := range n {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			times[i] = append(times[i], contenders[i]())
		}
	}
	return times
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// target is a bound on a figure. The zero value is none.
type target struct {
	relation string
	bound    float64
}

func atMost(bound float64) target  { return target{"<=", bound} }
func under(bound float64) target   { return target{"<", bound} }
func atLeast(bound float64) target { return target{">=", bound} }

func (g target) met(value float64) bool {
	switch g.relation {
	case "<":
		return value < g.bound
	case "<=":
		return value <= g.bound
	}
	return value >= g.bound
}

// table collects the figures of all sections.
type table struct {
	section string
	lines   []string
}

func (r *table) figure(what string, value float64, unit string, goal target) {
	cells := []string{r.section, what, fmt.Sprintf("%.2f %s", value, unit), "", ""}
	if goal != (target{}) {
		cells[3], cells[4] = fmt.Sprintf("%s %g", goal.relation, goal.bound), "missed"
		if goal.met(value) {
			cells[4] = "met"
		}
	}
	r.lines = append(r.lines, strings.Join(cells, "\t"))
}

func (r *table) seconds(what string, s samples) { r.figure(what, s.median().Seconds(), "s", target{}) }

func (r *table) milliseconds(what string, d time.Duration, goal target) {
	r.figure(what, d.Seconds()*1000, "ms", goal)
}

func (r *table) ratio(what string, a, b samples, goal target) { r.figure(what, a.over(b), "x", goal) }

func (r *table) print(out io.Writer) error {
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "SECTION\tWHAT\tRESULT\tTARGET\t")
	for _, line := range r.lines {
		fmt.Fprintln(columns, line)
	}
	return columns.Flush()
}
