package expression

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// A TypeProblem is a place where an expression does not fit the schema of a value that it reads.
type TypeProblem struct {
	// Of is that value.
	Of jsontype.Type
	// Field, if set, is a field of it that the schema does not list, and Presence what the schema says of it.
	Field    string
	Presence jsontype.Presence
	// Wanted is otherwise what the expression takes the value for.
	Wanted string

	// otherKind is set if it is compared with a value of another kind.
	otherKind bool
}

// Infer returns the expression's value or its type, and what would keep it from being
// evaluated. Lookup gives each variable's value, which may be or hold a jsontype.Type.
func (e *Expression) Infer(lookup func(name string) any) (any, []TypeProblem) {
	in, root := e.newInference(lookup)
	value := in.value(root)
	return value, in.problems
}

// Refute is Infer for an assertion. It also returns what would keep that from holding.
func (e *Expression) Refute(lookup func(name string) any) []TypeProblem {
	in, root := e.newInference(lookup)
	reasons := in.refute(root, true)
	return append(in.problems, reasons...)
}

// An inference follows an expression with types in place of the values that are not known.
type inference struct {
	source string
	lookup func(string) any
	bound  map[string]any
	// element is what # stands for.
	element jsontype.Type
	// guarded holds the paths whose presence or type the expression has asked about, and so may cope with.
	guarded  []string
	problems []TypeProblem
	// absent holds, for each optional read, the field that the schema lacks, and defaulted that for each ??.
	absent, defaulted map[ast.Node]TypeProblem
}

func (e *Expression) newInference(lookup func(string) any) (*inference, ast.Node) {
	in := &inference{source: e.source, lookup: lookup, bound: map[string]any{}, absent: map[ast.Node]TypeProblem{}}
	in.defaulted = map[ast.Node]TypeProblem{}
	tree, err := parser.Parse(e.source)
	if err != nil {
		return in, nil // A plain path may have a keyword in it.
	}
	return in, tree.Node
}

func (in *inference) report(p TypeProblem) {
	path := p.Of.Path
	if p.Field != "" {
		path = jsonvalue.KeyPath(path, p.Field)
	}
	if p.Of.Owner != "" && !slices.Contains(in.guarded, path) {
		in.problems = append(in.problems, p)
	}
}

// need returns a node's type, and reports it if it cannot be of the kinds.
func (in *inference) need(node ast.Node, kinds jsontype.Kinds) jsontype.Type {
	t := jsontype.Of(in.value(node))
	if absent, ok := in.absent[node]; ok && kinds&jsontype.Null == 0 {
		in.report(absent)
	} else if t.Kinds()&kinds == 0 {
		in.report(TypeProblem{Of: t, Wanted: (kinds &^ jsontype.Null).String()})
	}
	return t
}

// value returns a JSON value, or a type where that is not known.
func (in *inference) value(node ast.Node) any {
	switch n := node.(type) {
	case *ast.NilNode:
		return nil
	case *ast.BoolNode:
		return n.Value
	case *ast.StringNode:
		return n.Value
	case *ast.IntegerNode:
		return jsonvalue.Number(n.Value)
	case *ast.FloatNode:
		return json.Number(strconv.FormatFloat(n.Value, 'g', -1, 64))
	case *ast.IdentifierNode:
		if value, ok := in.bound[n.Value]; ok || n.Value == "null" {
			return value
		}
		return in.lookup(n.Value)
	case *ast.PointerNode:
		if n.Name == "" {
			return in.element
		}
	case *ast.MemberNode, *ast.ChainNode:
		return in.path(n, false)
	case *ast.BinaryNode:
		return in.binary(n)
	case *ast.BuiltinNode:
		return in.builtin(n)
	case *ast.UnaryNode:
		if n.Operator == "-" || n.Operator == "+" {
			in.need(n.Node, jsontype.Number)
			return jsontype.Named("number")
		}
		in.need(n.Node, jsontype.Boolean)
		return jsontype.Named("boolean")
	case *ast.SliceNode:
		in.values([]ast.Node{n.From, n.To})
		if t := in.need(n.Node, jsontype.Array|jsontype.String|jsontype.Null); t.Kinds()&jsontype.String == 0 {
			return t
		}
	case *ast.ConditionalNode:
		in.values([]ast.Node{n.Cond, n.Exp1, n.Exp2})
	case *ast.VariableDeclaratorNode:
		defer in.bind(n)()
		return in.value(n.Expr)
	case *ast.CallNode:
		in.values(n.Arguments)
	case *ast.ArrayNode:
		return in.values(n.Nodes)
	case *ast.MapNode:
		return in.object(n)
	case *ast.PredicateNode:
		return in.value(n.Node)
	}
	return jsontype.Type{}
}

func (in *inference) values(nodes []ast.Node) []any {
	values := make([]any, len(nodes))
	for i, node := range nodes {
		values[i] = in.value(node)
	}
	return values
}

func (in *inference) object(n *ast.MapNode) any {
	object := map[string]any{}
	for _, pair := range n.Pairs {
		key, isText := in.value(pair.(*ast.PairNode).Key).(string)
		if value := in.value(pair.(*ast.PairNode).Value); isText {
			object[key] = value
		}
	}
	return object
}

// bind gives the name of a let its value, until the function that it returns is called.
func (in *inference) bind(n *ast.VariableDeclaratorNode) (unbind func()) {
	outer, value := in.bound, in.value(n.Value)
	in.bound = maps.Clone(outer)
	in.bound[n.Name] = value
	return func() { in.bound = outer }
}

// path follows a.b?.c[0] by the rules of rewriter.path.
func (in *inference) path(node ast.Node, optional bool) any {
	base, members := unchain(node)
	if chain, ok := base.(*ast.ChainNode); ok {
		base = chain.Node
	}
	value := in.value(base)
	for i, m := range members {
		key := in.value(m.Property)
		t, isType := value.(jsontype.Type)
		if !isType {
			index, isIndex := jsonvalue.Int(key)
			if isIndex {
				key = index
			}
			var found bool
			value, found = member(value, key)
			if !found {
				return jsontype.Type{}
			}
			continue
		}
		name, isName := key.(string)
		mayBeAbsent := optional || m.Optional || i+1 < len(members) && members[i+1].Optional
		if !isName {
			if jsontype.Of(key).Kinds()&jsontype.String != 0 {
				return jsontype.Type{}
			}
			if t.Kinds()&jsontype.Array == 0 && !mayBeAbsent {
				in.report(TypeProblem{Of: t, Wanted: "an array"})
				return jsontype.Type{}
			}
			value = t.Element()
			continue
		}
		field, presence := t.Field(name)
		problem := TypeProblem{Of: t, Field: name, Presence: presence}
		switch {
		case presence < jsontype.Unknown && mayBeAbsent:
			in.absent[node] = problem
			return nil
		case presence != jsontype.Listed:
			in.report(problem)
		}
		value = field
	}
	return value
}

// guard notes that the expression asks whether a node has a value.
func (in *inference) guard(node ast.Node) {
	if absent, ok := in.absent[node]; ok {
		in.guarded = append(in.guarded, jsonvalue.KeyPath(absent.Of.Path, absent.Field))
	}
}

func (in *inference) binary(n *ast.BinaryNode) any {
	switch n.Operator {
	case "??":
		left := in.optional(n.Left)
		right := in.value(n.Right)
		if absent, ok := in.absent[n.Left]; ok {
			in.defaulted[n] = absent
		}
		if left == nil {
			return right
		}
		// The default stands in only for a null, so the other values keep their type.
		if t := jsontype.Of(left); t.Owner != "" && t.Kinds().Widened()&jsontype.Of(right).Kinds() != 0 && t.Kinds()&(jsontype.Array|jsontype.Object) != 0 {
			return t
		}
	case "+":
		left, right := in.need(n.Left, jsontype.Any), in.need(n.Right, jsontype.Any)
		in.problems = append(in.problems, in.differ(left, right)...)
		if left.Kinds() == jsontype.String || right.Kinds() == jsontype.String {
			return jsontype.Named("string")
		}
	case "-", "*", "/", "%", "**", "^", "..":
		in.need(n.Left, jsontype.Number)
		in.need(n.Right, jsontype.Number)
	default:
		in.compare(n, true)
		return jsontype.Named("boolean")
	}
	return jsontype.Type{}
}

func (in *inference) optional(node ast.Node) any {
	if n, ok := node.(*ast.BinaryNode); ok && n.Operator == "??" {
		in.optional(n.Left)
		in.optional(n.Right)
		return jsontype.Type{}
	}
	return in.path(node, true)
}

func (in *inference) builtin(n *ast.BuiltinNode) any {
	if len(n.Arguments) == 0 {
		return jsontype.Type{}
	}
	first := n.Arguments[0]
	if slices.Contains(listFunctions, n.Name) {
		return in.overList(n)
	}
	in.values(n.Arguments[1:])
	switch n.Name {
	case "len":
		in.need(first, jsontype.String|jsontype.Array|jsontype.Object)
		return jsontype.Named("integer")
	case "first", "last":
		return in.need(first, jsontype.Array|jsontype.String|jsontype.Null).Element()
	case "sort", "reverse", "uniq", "take":
		return in.need(first, jsontype.Array)
	case "keys", "values", "toPairs":
		in.need(first, jsontype.Object)
	case "join", "flatten", "concat":
		in.need(first, jsontype.Array)
	case "lower", "upper", "trim", "trimPrefix", "trimSuffix", "replace", "repeat":
		in.need(first, jsontype.String)
		return jsontype.Named("string")
	case "split", "splitAfter", "indexOf", "lastIndexOf", "hasPrefix", "hasSuffix", "date", "duration", "fromJSON", "fromBase64":
		in.need(first, jsontype.String)
	case "abs", "ceil", "floor", "round":
		in.need(first, jsontype.Number)
	case "int", "float":
		in.need(first, jsontype.Number|jsontype.String)
		return jsontype.Named("number")
	case "string", "toJSON":
		in.value(first)
		return jsontype.Named("string")
	case "type":
		in.guarded = append(in.guarded, jsontype.Of(in.value(first)).Path)
		in.guard(first)
	default:
		in.value(first)
	}
	return jsontype.Type{}
}

// overList follows a function that runs a predicate on each element of an array.
func (in *inference) overList(n *ast.BuiltinNode) any {
	list := in.need(n.Arguments[0], jsontype.Array)
	defer in.enter(list)()
	var each any = in.element
	switch {
	case len(n.Arguments) == 1:
	case slices.Contains([]string{"map", "sum", "reduce", "groupBy", "sortBy"}, n.Name):
		each = in.values(n.Arguments[1:])[0]
	default:
		// A test that finds nothing may be what is wanted, but not one that compares different types.
		for _, p := range in.refute(n.Arguments[1], true) {
			if p.otherKind {
				in.report(p)
			}
		}
	}
	switch n.Name {
	case "filter", "sortBy":
		return jsontype.ArrayOf(in.element)
	case "find", "findLast":
		return jsontype.OrNull(in.element)
	case "map":
		return jsontype.ArrayOf(jsontype.Of(each))
	case "sum":
		if t := jsontype.Of(each); t.Kinds()&jsontype.Number == 0 {
			in.report(TypeProblem{Of: t, Wanted: "a number"})
		}
	}
	return jsontype.Type{}
}

// enter makes # stand for the elements of a list, until the function that it returns is called.
func (in *inference) enter(list jsontype.Type) (leave func()) {
	outer := in.element
	in.element = list.Element()
	return func() { in.element = outer }
}

// differ explains why two values are of different kinds, if they are and a schema gave one of them.
func (in *inference) differ(a, b jsontype.Type) []TypeProblem {
	if a.Owner == "" {
		a, b = b, a
	}
	if a.Owner == "" || a.Kinds().Widened()&b.Kinds()&^jsontype.Null != 0 || b.Kinds() == jsontype.Null || slices.Contains(in.guarded, a.Path) {
		return nil
	}
	wanted := (b.Kinds().Widened() &^ jsontype.Null).String()
	if b.Owner != "" {
		wanted = fmt.Sprintf("%s, as %s of %s is", wanted, b.Path, b.Owner)
	}
	return []TypeProblem{{Of: a, Wanted: wanted, otherKind: true}}
}
