package party

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"testing"
)

// The exchange is the example of RFC 7677, section 3. A server that holds the verifier must sign it as the RFC's does.
func TestVerifierSignsTheStandardsExample(t *testing.T) {
	const salt, nonce = "W22ZaJ0SNY7soEsUEjb6gQ==", "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0"
	rawSalt, _ := base64.StdEncoding.DecodeString(salt)
	stored, err := verifier("pencil", string(rawSalt))
	keys, hasSalt := strings.CutPrefix(stored, "SCRAM-SHA-256$4096:"+salt+"$")
	if err != nil || !hasSalt {
		t.Fatal(stored, err)
	}
	_, serverKey, _ := strings.Cut(keys, ":")
	key, _ := base64.StdEncoding.DecodeString(serverKey)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte("n=user,r=rOprNGfwEbeRWgbNEkqO,r=" + nonce + ",s=" + salt + ",i=4096,c=biws,r=" + nonce))
	if got := base64.StdEncoding.EncodeToString(mac.Sum(nil)); got != "6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=" {
		t.Errorf("the server's signature is %s", got)
	}
}

func TestPasswordsMustBePrintableASCII(t *testing.T) {
	for _, password := range []string{"hush\n", "hüsh"} {
		if _, err := verifier(password, "salt"); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%q: %v", password, err)
		}
	}
}

func TestOptions(t *testing.T) {
	alice, longest := []string{"alice"}, strings.Repeat("r", 63)
	if err := (Options{Role: longest, Parties: alice}).check(); err != nil {
		t.Error(err)
	}
	for _, bad := range []Options{
		{Parties: alice}, {Role: longest + "r", Parties: alice}, {Role: "r", Schema: "a\nb", Parties: alice},
		{Role: "r", All: true, Parties: alice}, {Role: "r", All: true, Observer: true},
		{Role: "r"}, {Role: "r", Parties: []string{"alice", ""}}, {Role: "r", Parties: []string{"alice\r"}},
	} {
		if bad.check() == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}
