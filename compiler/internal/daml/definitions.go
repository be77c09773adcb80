package daml

import (
	"crypto/sha256"
	"encoding/hex"
)

// The numbers in this file and its neighbours are the field numbers of daml_lf.proto and daml_lf2.proto.

func (d *decoder) dalf(archive []byte) *Package {
	payload := d.get(archive, 3).bytes
	sum := sha256.Sum256(payload)
	d.id = hex.EncodeToString(sum[:])
	body := d.get(payload, 4)
	switch {
	case d.get(payload, 2).tag != 0:
		d.fail("it is Daml-LF 1, from Daml 2, and only Daml-LF 2 is read: build it with a Daml 3 SDK")
	case body.tag == 0:
		d.fail("it holds no Daml-LF 2 package")
	case string(d.get(archive, 4).bytes) != d.id:
		d.fail("it is damaged: its contents do not have the hash that it states")
	}
	p := d.contents(body.bytes)
	p.LF = "2." + d.plain(d.get(payload, 3).bytes)
	return p
}

func (d *decoder) contents(message []byte) *Package {
	d.strings, d.dotted, d.interned = d.all(message, 2), d.all(message, 3), d.all(message, 5)
	d.imports = d.all(d.get(message, 9).bytes, 1)
	d.names, d.dottedNames, d.types = map[uint64]string{}, map[uint64]string{}, map[uint64]*Type{}

	metadata := d.get(message, 4).bytes
	p := &Package{ID: d.id, Name: d.name(d.get(metadata, 1).integer), Version: d.name(d.get(metadata, 2).integer), Data: map[string]*Data{}}
	for _, module := range d.all(message, 1) {
		d.module(p, module)
	}
	return p
}

func (d *decoder) module(p *Package, message []byte) {
	module := d.dottedName(d.get(message, 1).integer)
	p.Modules = append(p.Modules, module)
	for _, definition := range d.all(message, 4) {
		if data := d.data(definition); data != nil {
			p.Data[d.qualified(module, d.dottedName(d.get(definition, 2).integer))] = data
		}
	}
	for _, template := range d.all(message, 6) {
		p.Entities = append(p.Entities, d.template(p, module, template))
	}
	for _, iface := range d.all(message, 8) {
		p.Entities = append(p.Entities, &Entity{
			Name: d.qualified(p.Name, module, d.dottedName(d.get(iface, 2).integer)), Interface: true,
			Payload: d.typeOf(d.get(iface, 6).bytes), Choices: d.choices(d.all(iface, 5)),
		})
	}
}

func (d *decoder) template(p *Package, module string, message []byte) *Entity {
	name := d.qualified(module, d.dottedName(d.get(message, 1).integer))
	entity := &Entity{Name: d.qualified(p.Name, name), Payload: &Type{kind: named, ref: Ref{p.ID, name}}, Choices: d.choices(d.all(message, 6))}
	if key := d.get(message, 9); key.tag != 0 {
		entity.Key = d.typeOf(d.get(key.bytes, 1).bytes)
	}
	for _, instance := range d.all(message, 10) {
		entity.Implements = append(entity.Implements, d.ref(d.get(instance, 1).bytes))
	}
	return entity
}

func (d *decoder) choices(messages [][]byte) (choices []Choice) {
	for _, message := range messages {
		choices = append(choices, Choice{
			Name: d.name(d.get(message, 2).integer), Consuming: d.get(message, 3).integer != 0,
			Argument: d.typeOf(d.get(message, 6, 2).bytes), Result: d.typeOf(d.get(message, 8).bytes),
		})
	}
	return choices
}

// data returns nil for a type that no ledger value has.
func (d *decoder) data(message []byte) *Data {
	if d.get(message, 4).integer == 0 {
		return nil
	}
	data := &Data{}
	for _, parameter := range d.all(message, 3) {
		data.Parameters = append(data.Parameters, d.name(d.get(parameter, 3).integer))
	}
	switch record, variant, enum := d.get(message, 5), d.get(message, 6), d.get(message, 7); {
	case record.tag != 0:
		data.Kind, data.Fields = Record, d.members(record.bytes)
	case variant.tag != 0:
		data.Kind, data.Fields = Variant, d.members(variant.bytes)
	case enum.tag != 0:
		data.Kind = Enum
		for _, constructor := range d.integers(enum.bytes, 2) {
			data.Fields = append(data.Fields, Field{Name: d.name(constructor)})
		}
	default:
		return nil
	}
	return data
}

func (d *decoder) members(message []byte) (fields []Field) {
	for _, field := range d.all(message, 1) {
		fields = append(fields, Field{Name: d.name(d.get(field, 3).integer), Type: d.typeOf(d.get(field, 2).bytes)})
	}
	return fields
}
