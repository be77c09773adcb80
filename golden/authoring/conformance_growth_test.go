package authoring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// BenchmarkGrowth reports the size of an installed refresh function and the time to
// plan it, each also as a ratio to the smallest filter of its kind. The function
// plans on every call, and is called on a window with no records.
func BenchmarkGrowth(b *testing.B) {
	for _, series := range []struct {
		unit   string
		sizes  []int
		filter func(int) filterFile
	}{{"steps", []int{10, 25, 50}, longPipe}, {"columns", []int{50, 100, 200}, wide}} {
		var firstSize, firstTime float64
		for _, n := range series.sizes {
			b.Run(fmt.Sprint(n, " ", series.unit), func(b *testing.B) {
				size := planRepeatedly(b, series.filter(n))
				each := b.Elapsed().Seconds() / float64(b.N)
				if n == series.sizes[0] {
					firstSize, firstTime = size, each
				}
				b.ReportMetric(size, "SQL-bytes")
				if firstSize > 0 {
					b.ReportMetric(size/firstSize, "size-ratio")
					b.ReportMetric(each/firstTime, "time-ratio")
				}
			})
		}
	}
}

// planRepeatedly is the benchmark's loop. It returns the function's size without indentation.
func planRepeatedly(b *testing.B, f filterFile) float64 {
	p := harness.New(b)
	p.Ingest(oneContract(), harness.Tx(2, harness.Create("app:Main:Other", "other", `{}`)))
	p.Install(f.text(b))
	function := "cindex_internal." + p.Plan().Indexes[0].Entry.Definition + "_refresh"
	p.Exec("SET jit = off; SET plan_cache_mode = force_custom_plan; SET search_path = " + harness.Schema)
	call := "SELECT " + function + "(1, 2, 2, '{}', false, ARRAY['" + iou + "'], '{}')"
	p.Exec(call)
	for b.Loop() {
		p.Exec(call)
	}
	body := p.Value("SELECT prosrc FROM pg_proc WHERE oid = $1::regproc", function)
	return float64(len(strings.Join(strings.Fields(body), " ")))
}
