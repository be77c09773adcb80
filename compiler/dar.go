package compiler

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/daml"
)

// DAR is the types of a Daml archive.
type DAR struct{ archive *daml.Archive }

// LoadDAR reads a DAR file of Daml-LF 2.
func LoadDAR(path string) (*DAR, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, daml.MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return ParseDAR(path, data)
}

// ParseDAR reads a DAR from the contents of a file; path only names it in messages.
func ParseDAR(path string, data []byte) (*DAR, error) {
	archive, err := daml.Read(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return &DAR{archive}, nil
}

// DARListing is what the main package of a DAR defines.
type DARListing struct {
	DARPackage
	Templates  []DAREntity `json:"templates"`
	Interfaces []DAREntity `json:"interfaces"`
	// Packages are all in the DAR, the main one first.
	Packages []DARPackage `json:"packages"`
}

// DARPackage describes a package. The counts of types are of the serializable ones.
type DARPackage struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	PackageID string `json:"package_id"`
	LFVersion string `json:"lf_version"`
	Modules   int    `json:"modules"`
	Records   int    `json:"records"`
	Variants  int    `json:"variants"`
	Enums     int    `json:"enums"`
}

// DAREntity is a template or an interface. All names are package:Module:Entity.
type DAREntity struct {
	Name string `json:"name"`
	// Fields are those of the payload, or of the view.
	Fields        []DARField  `json:"fields"`
	Choices       []DARChoice `json:"choices"`
	Implements    []string    `json:"implements,omitempty"`
	ImplementedBy []string    `json:"implemented_by,omitempty"`
}

// DARField is a field, with its type as Daml spells it.
type DARField struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// DARChoice is a choice, with the fields of its argument and the type of its result.
type DARChoice struct {
	Name      string     `json:"name"`
	Consuming bool       `json:"consuming"`
	Argument  []DARField `json:"argument"`
	Result    string     `json:"result"`
}

// List describes the DAR.
func (d *DAR) List() DARListing {
	library := daml.NewLibrary(d.archive)
	listing := DARListing{DARPackage: listPackage(d.archive.Main), Templates: []DAREntity{}, Interfaces: []DAREntity{}}
	implementers := map[string][]string{}
	for _, p := range d.archive.Packages {
		listing.Packages = append(listing.Packages, listPackage(p))
		for _, entity := range p.Entities {
			for _, ref := range entity.Implements {
				name := library.FullName(ref)
				implementers[name] = append(implementers[name], entity.Name)
			}
		}
	}
	for _, entity := range d.archive.Main.Entities {
		listed := listEntity(library, entity)
		if entity.Interface {
			listed.ImplementedBy = slices.Compact(slices.Sorted(slices.Values(implementers[entity.Name])))
			listing.Interfaces = append(listing.Interfaces, listed)
		} else {
			listing.Templates = append(listing.Templates, listed)
		}
	}
	return listing
}

func listPackage(p *daml.Package) DARPackage {
	counts := map[daml.Kind]int{}
	for _, data := range p.Data {
		counts[data.Kind]++
	}
	return DARPackage{
		Name: p.Name, Version: p.Version, PackageID: p.ID, LFVersion: p.LF,
		Modules: len(p.Modules), Records: counts[daml.Record], Variants: counts[daml.Variant], Enums: counts[daml.Enum],
	}
}

func listEntity(library *daml.Library, entity *daml.Entity) DAREntity {
	listed := DAREntity{Name: entity.Name, Fields: listFields(library, entity.Payload), Choices: []DARChoice{}}
	for _, choice := range entity.Choices {
		listed.Choices = append(listed.Choices, DARChoice{choice.Name, choice.Consuming, listFields(library, choice.Argument), choice.Result.String()})
	}
	for _, ref := range entity.Implements {
		listed.Implements = append(listed.Implements, library.FullName(ref))
	}
	return listed
}

func listFields(library *daml.Library, record *daml.Type) []DARField {
	fields := []DARField{}
	if library.Kind(record) == daml.Record {
		for _, field := range library.Fields(record) {
			fields = append(fields, DARField{field.Name, field.Type.String()})
		}
	}
	return fields
}
