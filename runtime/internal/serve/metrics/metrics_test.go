package metrics

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
)

func TestACallerCannotCreateSeries(t *testing.T) {
	m, routes := New(nil, slog.New(slog.DiscardHandler)), http.NewServeMux()
	for _, pattern := range []string{"/", "/query/{name}"} {
		routes.HandleFunc(pattern, func(http.ResponseWriter, *http.Request) {})
	}
	for i := range 5 {
		for _, path := range []string{"/query/index", "/nothing"} {
			m.Observe(routes, routes).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, fmt.Sprint(path, i), nil))
		}
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, series := range families[0].GetMetric() {
		for _, label := range series.GetLabel() {
			if label.GetName() == "route" {
				got = append(got, fmt.Sprint(label.GetValue(), " ", series.GetCounter().GetValue()))
			}
		}
	}
	if want := []string{"/query/{name} 5", "other 5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
