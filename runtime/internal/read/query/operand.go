package query

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// literal is a value in PostgreSQL's input syntax, with the type to read it as.
type literal struct {
	text string
	kind catalog.Type
}

var decimalSyntax = regexp.MustCompile(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?$`)

// literalFor reads an operand as a value of a column's type. Its error completes "the operand …".
func literalFor(kind catalog.Type, operand any) (literal, error) {
	switch kind {
	case catalog.Numeric:
		return decimalLiteral(operand)
	case catalog.Bigint, catalog.Integer:
		return integerLiteral(operand)
	case catalog.Time:
		return timeLiteral(operand)
	case catalog.Boolean:
		if truth, ok := operand.(bool); ok {
			return literal{strconv.FormatBool(truth), kind}, nil
		}
		return literal{}, mustBe("true or false", operand)
	}
	if text, ok := operand.(string); ok {
		return literal{text, catalog.Text}, nil
	}
	return literal{}, mustBe("a string", operand)
}

func mustBe(wanted string, operand any) error {
	return fmt.Errorf("must be %s, not %s", wanted, describe(operand))
}

// numberText returns the digits of an operand that is written as a decimal, in a string or not.
func numberText(operand any) (string, bool) {
	text, _ := operand.(string)
	if number, ok := operand.(json.Number); ok {
		text = string(number)
	}
	return text, decimalSyntax.MatchString(text)
}

func decimalLiteral(operand any) (literal, error) {
	text, ok := numberText(operand)
	if !ok {
		return literal{}, mustBe(`a decimal such as "1.5"`, operand)
	}
	parts := decimalSyntax.FindStringSubmatch(text)
	exponent, _ := strconv.Atoi(parts[2]) // Zero when absent, and the nearest bound on overflow.
	if digits := len(parts[1]) - strings.Count(parts[1], "."); digits > maxDigits || exponent > maxExponent || exponent < -maxExponent {
		return literal{}, mustBe(fmt.Sprintf("a decimal of at most %d digits with an exponent within ±%d", maxDigits, maxExponent), operand)
	}
	return literal{text, catalog.Numeric}, nil
}

// integerLiteral prefers bigint, which an index on the column can use. Any other number still compares exactly.
func integerLiteral(operand any) (literal, error) {
	number, err := decimalLiteral(operand)
	if _, notWhole := strconv.ParseInt(number.text, 10, 64); notWhole == nil {
		number.kind = catalog.Bigint
	}
	return number, err
}

func timeLiteral(operand any) (literal, error) {
	text, _ := operand.(string)
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return literal{}, mustBe(`an RFC 3339 time such as "2026-04-01T00:00:00Z"`, operand)
	}
	return literal{postgresTime(instant), catalog.Time}, nil
}

// postgresTime drops digits past the sixth, as time() does. PostgreSQL has no year 0: it says 1 BC.
func postgresTime(instant time.Time) string {
	instant = instant.UTC()
	year, era := instant.Year(), ""
	if year < 1 {
		year, era = 1-year, " BC"
	}
	return fmt.Sprintf("%04d%s+00%s", year, instant.Format("-01-02 15:04:05.000000"), era)
}

var plainDecimal = regexp.MustCompile(plainDecimalPattern)

// jsonLiteral reads an operand that a value inside a jsonb column is to equal.
// Only a string in plain notation counts as a decimal, so that an id such as
// "007" or "12e4" stays text.
func jsonLiteral(operand any) (literal, error) {
	text, isString := operand.(string)
	if _, isNumber := operand.(json.Number); isNumber || isString && plainDecimal.MatchString(text) {
		return decimalLiteral(operand)
	}
	if instant, err := timeLiteral(operand); err == nil {
		return instant, nil
	}
	encoded, err := appendOperand(nil, operand)
	return literal{string(encoded), catalog.JSON}, err
}

// jsonBound reads an operand that a value inside a jsonb column is to be above or below.
func jsonBound(operand any) (literal, error) {
	if _, ok := numberText(operand); ok {
		return decimalLiteral(operand)
	}
	if instant, err := timeLiteral(operand); err == nil {
		return instant, nil
	}
	if text, ok := operand.(string); ok {
		return literal{text, catalog.Text}, nil
	}
	return literal{}, mustBe("a number, a time or a string", operand)
}

func appendOperand(out []byte, operand any) (_ []byte, err error) {
	switch operand := operand.(type) {
	case bool:
		return strconv.AppendBool(out, operand), nil
	case string:
		return appendString(out, operand), nil
	case json.Number:
		number, err := decimalLiteral(operand)
		return append(out, number.text...), err
	case []any:
		out = append(out, '[')
		for i := 0; err == nil && i < len(operand); i++ {
			out, err = appendOperand(appendComma(out, i), operand[i])
		}
		return append(out, ']'), err
	case Object:
		out = append(out, '{')
		for i := 0; err == nil && i < len(operand); i++ {
			out = append(appendString(appendComma(out, i), operand[i].Key), ':')
			out, err = appendOperand(out, operand[i].Value)
		}
		return append(out, '}'), err
	}
	return append(out, "null"...), nil
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func arrayLiteral(items []string, element catalog.Type) literal {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = `"` + arrayEscaper.Replace(item) + `"`
	}
	return literal{"{" + strings.Join(quoted, ",") + "}", element + "[]"}
}
