package expression

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// refute returns the reasons why a condition cannot give the wanted answer, or none if it may.
func (in *inference) refute(node ast.Node, want bool) []TypeProblem {
	switch n := node.(type) {
	case *ast.PredicateNode:
		return in.refute(n.Node, want)
	case *ast.VariableDeclaratorNode:
		defer in.bind(n)()
		return in.refute(n.Expr, want)
	case *ast.UnaryNode:
		return in.refute(n.Node, !want)
	case *ast.BinaryNode:
		if n.Operator != "??" {
			return in.compare(n, want)
		}
	case *ast.BuiltinNode:
		if len(n.Arguments) == 2 && (n.Name == "all" && want || n.Name == "any" || n.Name == "none") {
			defer in.enter(in.need(n.Arguments[0], jsontype.Array))()
			return in.refute(n.Arguments[1], want != (n.Name == "none"))
		}
	}
	in.need(node, jsontype.Boolean)
	return nil
}

func (in *inference) compare(n *ast.BinaryNode, want bool) []TypeProblem {
	switch n.Operator {
	case "&&", "and", "||", "or":
		left, right := in.refute(n.Left, want), in.refute(n.Right, want)
		needsBoth := want == (n.Operator == "&&" || n.Operator == "and")
		if !needsBoth && (len(left) == 0 || len(right) == 0) {
			return nil
		}
		return append(left, right...)
	case "==", "!=":
		return in.equality(n, want == (n.Operator == "=="))
	case "in":
		return in.membership(n, want)
	case "<", "<=", ">", ">=":
		const ordered = jsontype.Number | jsontype.String
		left, right := in.need(n.Left, ordered), in.need(n.Right, ordered)
		if absent, ok := in.defaulted[n.Left]; ok {
			if answer, err := inOrder(n.Operator, in.value(n.Left), in.constant(n.Right)); err == nil && answer != want {
				return ownedBy(absent)
			}
		}
		if left.Kinds()&ordered != 0 && right.Kinds()&ordered != 0 {
			in.problems = append(in.problems, in.differ(left, right)...)
		}
	case "contains", "matches", "startsWith", "endsWith":
		in.need(n.Left, jsontype.String)
		in.need(n.Right, jsontype.String)
	default:
		in.values([]ast.Node{n.Left, n.Right})
	}
	return nil
}

// typeNames are the kinds of JSON value by what the function type calls them.
var typeNames = map[string]jsontype.Kinds{
	"nil": jsontype.Null, "bool": jsontype.Boolean, "string": jsontype.String, "int": jsontype.Integer,
	"float": jsontype.Number, "array": jsontype.Array, "map": jsontype.Object,
}

func (in *inference) equality(n *ast.BinaryNode, wantEqual bool) []TypeProblem {
	if call, ok := n.Left.(*ast.BuiltinNode); ok && call.Name == "type" && len(call.Arguments) == 1 {
		t, kinds := jsontype.Of(in.value(call.Arguments[0])), typeNames[strings.Trim(n.Right.String(), `"`)]
		in.guarded = append(in.guarded, t.Path)
		in.guard(call.Arguments[0])
		absent, isAbsent := in.absent[call.Arguments[0]]
		switch {
		case !wantEqual || kinds == 0 || t.Kinds()&kinds != 0:
			return nil
		case isAbsent:
			return []TypeProblem{absent}
		default:
			return ownedBy(TypeProblem{Of: t, Wanted: kinds.String()})
		}
	}
	left, right := in.value(n.Left), in.value(n.Right)
	if absent, ok := in.defaulted[n.Left]; ok && isConstant(left) && isConstant(right) && jsonvalue.Equal(left, right) != wantEqual {
		return ownedBy(absent)
	}
	for _, side := range []struct {
		node  ast.Node
		other any
	}{{n.Left, right}, {n.Right, left}} {
		if absent, ok := in.absent[side.node]; ok {
			in.guard(side.node)
			if wantEqual && jsontype.Of(side.other).Kinds()&jsontype.Null == 0 || !wantEqual && side.other == nil {
				return ownedBy(absent)
			}
			return nil
		}
	}
	if wantEqual {
		if _, isType := left.(jsontype.Type); !isType || jsontype.Of(left).Owner == "" && jsontype.Of(right).Owner != "" {
			left, right = right, left
		}
		return in.unequal(jsontype.Of(left), right)
	}
	// As in evaluation.operate, "" and false stand for a missing value, and one of several comparisons may have the type.
	if right == "" || right == false || strings.Count(in.source, n.Left.String()+" "+n.Operator) > 1 {
		return nil
	}
	return in.differ(jsontype.Of(left), jsontype.Of(right))
}

// unequal explains why no value of a type equals another value.
func (in *inference) unequal(t jsontype.Type, value any) []TypeProblem {
	other := jsontype.Of(value)
	if problems := in.differ(t, other); problems != nil {
		return problems
	}
	if t.Owner != "" && t.Excludes(other) {
		return []TypeProblem{{Of: t, Wanted: other.String()}}
	}
	var problems []TypeProblem
	for _, element := range jsonvalue.Array(value) {
		problems = append(problems, in.unequal(t.Element(), element)...)
	}
	for _, name := range jsonvalue.Keys(jsonvalue.Object(value)) {
		if field, presence := t.Field(name); presence < jsontype.Unknown {
			problems = append(problems, ownedBy(TypeProblem{Of: t, Field: name, Presence: presence})...)
		} else {
			problems = append(problems, in.unequal(field, jsonvalue.Get(value, name))...)
		}
	}
	return problems
}

func (in *inference) membership(n *ast.BinaryNode, want bool) []TypeProblem {
	right := n.Right
	if call, ok := right.(*ast.BuiltinNode); ok && call.Name == "keys" && len(call.Arguments) == 1 {
		right = call.Arguments[0]
	}
	wanted, container := in.value(n.Left), in.need(right, jsontype.Array|jsontype.Object)
	if name, isName := wanted.(string); isName && container.Kinds()&jsontype.Array == 0 {
		in.guarded = append(in.guarded, jsonvalue.KeyPath(container.Path, name))
		if _, presence := container.Field(name); want && presence < jsontype.Unknown && container.Kinds()&jsontype.Object != 0 {
			return ownedBy(TypeProblem{Of: container, Field: name, Presence: presence})
		}
		return nil
	}
	if container.Kinds()&jsontype.Object != 0 {
		return nil
	}
	t, element := jsontype.Of(wanted), container.Element()
	absent, isAbsent := in.absent[n.Left]
	switch {
	case !want:
		return in.differ(t, element)
	case isAbsent && element.Kinds()&jsontype.Null == 0:
		return ownedBy(absent)
	case t.Owner == "":
		return in.unequal(element, wanted)
	default:
		return in.unequal(t, element)
	}
}

// constant returns a node's value if that is a known number or text, and otherwise nil.
func (in *inference) constant(node ast.Node) any {
	if value := in.value(node); isConstant(value) {
		return value
	}
	return nil
}

func isConstant(value any) bool {
	return slices.Contains([]string{"boolean", "string", "number"}, jsonvalue.Type(value))
}

// ownedBy drops the problems that are not about a schema.
func ownedBy(problems ...TypeProblem) []TypeProblem {
	return slices.DeleteFunc(problems, func(p TypeProblem) bool { return p.Of.Owner == "" })
}
