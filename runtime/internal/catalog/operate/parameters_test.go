package operate

import "testing"

func TestParameterStates(t *testing.T) {
	used := []string{"fees"}
	for want, p := range map[ParameterState]Parameter{
		ParameterUnused:        {Value: new("a"), Configured: new("b")},
		ParameterMissing:       {Indexes: used},
		ParameterPending:       {Indexes: used, Configured: new("a")},
		ParameterNotConfigured: {Indexes: used, Value: new("a")},
		ParameterDiffers:       {Indexes: used, Value: new("a"), Configured: new("")},
		ParameterOK:            {Indexes: used, Value: new("a"), Configured: new("a")},
	} {
		if got := p.state(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
