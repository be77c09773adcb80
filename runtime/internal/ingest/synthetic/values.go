package synthetic

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// object is a Daml record as JSON.
type object = map[string]any

// amount is a Daml Decimal, counted in its smallest unit so that sums are exact.
type amount int64

const coin amount = 1e10

// MarshalText writes all ten places, as the Ledger API does.
func (a amount) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d.%010d", a/coin, a%coin), nil
}

// UnmarshalText reads what MarshalText wrote.
func (a *amount) UnmarshalText(text []byte) error {
	units, err := strconv.ParseInt(strings.Replace(string(text), ".", "", 1), 10, 64)
	*a = amount(units)
	return err
}

// unpadded is how decimals appear in metadata.
func (a amount) unpadded() string {
	padded, _ := a.MarshalText()
	text := strings.TrimRight(string(padded), "0")
	if strings.HasSuffix(text, ".") {
		text += "0"
	}
	return text
}

// between draws an amount, most often a round one as people type them.
func (g *Generator) between(low, high amount) amount {
	drawn := low + amount(g.random.Int64N(int64(high-low)))
	if g.oneIn(4) {
		return drawn
	}
	return max(low, drawn-drawn%(coin/100))
}

func integer(n int64) string { return strconv.FormatInt(n, 10) }

func round(number int64) object { return object{"number": integer(number)} }

func variant(tag string, value any) object { return object{"tag": tag, "value": value} }

func meta(values object) object { return object{"values": values} }

func noMeta() object { return meta(object{}) }

func account(owner string) object { return object{"owner": owner, "provider": nil, "id": ""} }

// roundNumber counts ten-minute mining rounds from the network's start.
func (g *Generator) roundNumber() int64 {
	networkStart := time.Date(2024, time.July, 1, 0, 0, 0, 0, time.UTC)
	return max(0, int64(g.tx.EffectiveAt.Sub(networkStart)/(10*time.Minute)))
}

func (g *Generator) after(d time.Duration) time.Time { return g.tx.EffectiveAt.Add(d) }

func (g *Generator) roundContract(ago int64) string {
	return contractID(digest("round "+integer(g.roundNumber()-ago)), digest("suffix"))
}

func (g *Generator) transferContext() object {
	return object{
		"openMiningRound":     g.roundContract(0),
		"issuingMiningRounds": []any{},
		"validatorRights":     []any{},
		"featuredAppRight":    nil,
	}
}

func (g *Generator) paymentContext() object {
	return object{"amuletRules": amuletRules.id, "context": g.transferContext()}
}

func (g *Generator) extraArgs() object {
	return object{"meta": noMeta(), "context": meta(object{
		"amulet-rules": variant("AV_ContractId", amuletRules.id),
		"open-round":   variant("AV_ContractId", g.roundContract(0)),
	})}
}

// encode cannot fail on the values that this package builds.
func encode(value object) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
