package template

import "github.com/mcpspec/mcpspec/internal/suite/expression"

// An Outliner stands in for evaluation where some values are not known.
type Outliner interface {
	// Expression gives an expression's value, or what stands for it.
	Expression(*expression.Expression) any
	// Join gives what stands for a text, from the values of its parts.
	Join(parts []any) any
	// Unknown gives what stands for any value of a JSON type.
	Unknown(typeName string) any
}

// Outline is Eval for a caller that cannot evaluate every expression.
func (t *Template) Outline(o Outliner) any {
	if t == nil {
		return nil
	}
	return outline(t.value, o)
}

func outline(value any, o Outliner) any {
	switch v := value.(type) {
	case *text:
		parts := make([]any, len(v.parts))
		for i, p := range v.parts {
			parts[i] = p.literal
			if p.expression != nil {
				parts[i] = o.Expression(p.expression)
			}
		}
		if len(parts) == 1 && !v.asText {
			return parts[0]
		}
		return o.Join(parts)
	case variablePattern:
		return o.Unknown("string")
	case list:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = outline(item, o)
		}
		return items
	case object:
		fields := make(map[string]any, len(v))
		for _, f := range v {
			key, known := outline(f.key, o).(string)
			if !known {
				return o.Unknown("object")
			}
			fields[key] = outline(f.value, o)
		}
		return fields
	default:
		return value
	}
}
