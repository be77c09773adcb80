package graphql

import "github.com/99designs/gqlgen/graphql/introspection"

func describeSchema(s *introspection.Schema) object {
	return func(field *selection) any {
		switch field.name {
		case "types":
			return objects(s.Types(), describeType)
		case "queryType":
			return describeType(s.QueryType())
		case "mutationType":
			return describeType(s.MutationType())
		case "subscriptionType":
			return describeType(s.SubscriptionType())
		case "directives":
			return objects(s.Directives(), describeDirective)
		}
		return s.Description()
	}
}

func describeType(t *introspection.Type) object {
	if t == nil {
		return nil
	}
	return func(field *selection) any {
		deprecated, _ := field.args["includeDeprecated"].(bool)
		switch kind := t.Kind(); {
		case field.name == "kind":
			return kind
		case field.name == "name":
			return t.Name()
		case field.name == "description":
			return t.Description()
		case field.name == "ofType":
			return describeType(t.OfType())
		case field.name == "fields" && kind == "OBJECT":
			return objects(t.Fields(deprecated), describeField)
		case field.name == "interfaces" && kind == "OBJECT":
			return objects(t.Interfaces(), describeType)
		case field.name == "enumValues" && kind == "ENUM":
			return objects(t.EnumValues(deprecated), describeEnumValue)
		case field.name == "inputFields" && kind == "INPUT_OBJECT":
			return objects(t.VisibleInputFields(deprecated), describeInput)
		case field.name == "isOneOf" && kind == "INPUT_OBJECT":
			return t.IsOneOf()
		}
		return nil
	}
}

func describeField(f *introspection.Field) object {
	return fixed(map[string]any{
		"name": f.Name, "description": f.Description(), "args": objects(f.Args, describeInput), "type": describeType(f.Type),
		"isDeprecated": f.IsDeprecated(), "deprecationReason": f.DeprecationReason(),
	})
}

func describeInput(v *introspection.InputValue) object {
	return fixed(map[string]any{
		"name": v.Name, "description": v.Description(), "type": describeType(v.Type), "defaultValue": v.DefaultValue,
		"isDeprecated": v.IsDeprecated(), "deprecationReason": v.DeprecationReason(),
	})
}

func describeEnumValue(v *introspection.EnumValue) object {
	return fixed(map[string]any{
		"name": v.Name, "description": v.Description(), "isDeprecated": v.IsDeprecated(), "deprecationReason": v.DeprecationReason(),
	})
}

func describeDirective(d *introspection.Directive) object {
	return fixed(map[string]any{
		"name": d.Name, "description": d.Description(), "locations": d.Locations,
		"args": objects(d.Args, describeInput), "isRepeatable": d.IsRepeatable,
	})
}
