package compiler

import "github.com/cindex-project/cindex/compiler/internal/daml"

// PackageIdentity returns the name and version of a package, from the bytes that a participant serves for it.
func PackageIdentity(payload []byte) (name, version string, err error) {
	p, err := daml.ReadPayload(payload)
	if err != nil {
		return "", "", err
	}
	return p.Name, p.Version, nil
}
