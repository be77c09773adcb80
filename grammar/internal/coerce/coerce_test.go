package coerce

import (
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cindex-project/cindex/grammar/internal/value"
)

// expect takes nil for a refusal.
func expect(t *testing.T, coerce func(value.Value) (value.Value, bool), cases map[value.Value]value.Value) {
	t.Helper()
	for given, want := range cases {
		if got, ok := coerce(given); ok != (want != nil) || ok && got != want {
			t.Errorf("%.40v: %v, %t; want %v", given, got, ok, want)
		}
	}
}

func TestDecimal(t *testing.T) {
	expect(t, Decimal, map[value.Value]value.Value{
		int64(-3): "-3", "1_000.50": "1000.50", "-.5e1": "-5", new(big.Int).Lsh(big.NewInt(1), 64): "18446744073709551616",
		"": nil, " 1": nil, "_1": nil, "NaN": nil, "1e1000": nil, true: nil, nil: nil,
	})
}

func TestInt(t *testing.T) {
	expect(t, Int, map[value.Value]value.Value{
		int64(3): int64(3), "-9223372036854775808": int64(-1 << 63), "9223372036854775808": nil, "1.0": nil, nil: nil,
	})
}

func TestTime(t *testing.T) {
	expect(t, Time, map[value.Value]value.Value{
		"2024-02-29T23:59:60Z": "2024-02-29T23:59:59.000000Z", "20240101t0130+02[Europe/Athens]": "2023-12-31T23:30:00.000000Z",
		"2024-01-01 00:00:00,1234569Z": "2024-01-01T00:00:00.123456Z",
		"2023-02-29T00:00Z":            nil, "2024-01-01T00:00:00": nil, "2024-01-01T24:00Z": nil, "0000-01-01T00:00+01:00": nil, int64(0): nil,
	})
}

func TestTimeAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		at := time.Unix(random.Int64N(2e11)-6e10, random.Int64N(1e9)).In(time.FixedZone("", 60*(random.IntN(2800)-1400)))
		expect(t, Time, map[value.Value]value.Value{at.Format(time.RFC3339Nano): at.UTC().Format("2006-01-02T15:04:05.000000Z")})
	}
}
