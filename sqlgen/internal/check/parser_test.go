//go:build cgo && !darwin

package check

import "testing"

func TestScriptLooksInsideRoutines(t *testing.T) {
	for script, valid := range map[string]bool{
		"SELECT 1": true,
		"SELEC 1":  false,
		"CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN PERFORM 1; END $$": true,
		"CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN SELEC 1; END $$":   false,
	} {
		if err := Script(script); (err == nil) != valid {
			t.Errorf("%s: got %v", script, err)
		}
	}
}
