package pep

import (
	"fmt"
	"slices"
	"strings"
)

// maxMarkerDepth bounds nested parentheses. Lock files reach about four.
const maxMarkerDepth = 50

// An Environment holds the values of marker variables: "sys_platform" and so on.
type Environment map[string]string

// A Marker is a PEP 508 condition. The zero Marker always holds.
type Marker struct {
	text string
	root condition
}

// A scope gives variables their values. Extras and groups are sets of normalised names.
type scope struct {
	env            Environment
	extras, groups []string
}

type condition interface{ holds(scope) bool }

type (
	anyOf      []condition
	allOf      []condition
	comparison struct {
		left, right operand
		operator    string
	}
	// An operand is a variable if that is set, and otherwise a literal.
	operand struct{ variable, literal string }
)

// variables says of each marker variable whether it holds a version.
var variables = map[string]bool{
	"python_version": true, "python_full_version": true, "implementation_version": true, "platform_release": true,
	"os_name": false, "sys_platform": false, "platform_system": false, "platform_version": false,
	"platform_machine": false, "platform_python_implementation": false, "implementation_name": false,
	"extra": false, "extras": false, "dependency_groups": false,
}

// ParseMarker reads a marker. Empty text gives the zero Marker.
func ParseMarker(text string) (Marker, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Marker{}, nil
	}
	p := markerParser{rest: text}
	root := p.disjunction(0)
	if p.rest != "" {
		p.fail(`"and" or "or"`)
	}
	if p.err != nil {
		return Marker{}, p.err
	}
	return Marker{text, root}, nil
}

// Holds evaluates the marker for a distribution that is installed with the given extras.
func (m Marker) Holds(env Environment, extras ...string) bool {
	return m.holds(scope{env: env, extras: extras})
}

func (m Marker) holds(s scope) bool { return m.root == nil || m.root.holds(s) }

func (m Marker) String() string { return m.text }

// forExtra returns a marker that also needs the extra to be asked for.
func (m Marker) forExtra(extra string) Marker {
	asked := comparison{operand{variable: "extra"}, operand{literal: extra}, "=="}
	text := fmt.Sprintf("extra == %q", extra)
	if m.root == nil {
		return Marker{text, asked}
	}
	return Marker{"(" + m.text + ") and " + text, allOf{m.root, asked}}
}

func (c anyOf) holds(s scope) bool {
	return slices.ContainsFunc(c, func(part condition) bool { return part.holds(s) })
}

func (c allOf) holds(s scope) bool {
	return !slices.ContainsFunc(c, func(part condition) bool { return !part.holds(s) })
}

func (c comparison) holds(s scope) bool {
	if names, ok := s.set(c.left.variable + c.right.variable); ok {
		member := slices.Contains(names, Normalize(c.left.literal+c.right.literal))
		return member != (c.operator == "!=" || c.operator == "not in")
	}
	left, right := c.left.value(s.env), c.right.value(s.env)
	if variables[c.left.variable] || variables[c.right.variable] {
		version, err := ParseVersion(left)
		if clause, ok := newSpecifier(c.operator, right); ok && err == nil && slices.Contains(operators, c.operator) {
			return clause.contains(version)
		}
	}
	switch c.operator {
	case "in":
		return strings.Contains(right, left)
	case "not in":
		return !strings.Contains(right, left)
	case "!=":
		return left != right
	case "<", ">": // only versions have an order
		return false
	default:
		return left == right
	}
}

func (s scope) set(variable string) (names []string, ok bool) {
	switch variable {
	case "extra", "extras":
		return s.extras, true
	case "dependency_groups":
		return s.groups, true
	default:
		return nil, false
	}
}

func (o operand) value(env Environment) string {
	if o.variable != "" {
		return env[o.variable]
	}
	return o.literal
}

// A markerParser keeps its first error and then sees no more input.
type markerParser struct {
	rest string
	err  error
}

func (p *markerParser) fail(want string) {
	if p.err == nil {
		p.err = fmt.Errorf("the marker needs %s before %.30q", want, p.rest)
	}
	p.rest = ""
}

func (p *markerParser) advance(rest string) { p.rest = strings.TrimLeft(rest, " \t") }

func (p *markerParser) take(token string) bool {
	rest, ok := strings.CutPrefix(p.rest, token)
	if ok {
		p.advance(rest)
	}
	return ok
}

func (p *markerParser) disjunction(depth int) condition {
	var alternatives anyOf
	for more := true; more; more = p.take("or") {
		terms := allOf{p.term(depth)}
		for p.take("and") {
			terms = append(terms, p.term(depth))
		}
		alternatives = append(alternatives, terms)
	}
	return alternatives
}

func (p *markerParser) term(depth int) condition {
	if !p.take("(") {
		left, operator := p.operand(), p.operator()
		return comparison{left, p.operand(), operator}
	}
	if depth == maxMarkerDepth {
		p.fail(fmt.Sprintf("at most %d open parentheses", maxMarkerDepth))
	}
	inner := p.disjunction(depth + 1)
	if !p.take(")") {
		p.fail("a closing parenthesis")
	}
	return inner
}

func (p *markerParser) operator() string {
	operator, rest := cutOperator(p.rest)
	switch {
	case operator != "":
		p.advance(rest)
	case p.take("in"):
		operator = "in"
	case p.take("not") && p.take("in"):
		operator = "not in"
	default:
		p.fail("a comparison")
	}
	return operator
}

func (p *markerParser) operand() operand {
	if strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "'") {
		literal, rest, closed := strings.Cut(p.rest[1:], p.rest[:1])
		if !closed {
			p.fail("a closing quote")
		}
		p.advance(rest)
		return operand{literal: literal}
	}
	name, rest := cutName(p.rest)
	name = strings.ReplaceAll(name, ".", "_") // PEP 345 wrote sys.platform
	if name == "python_implementation" {
		name = "platform_python_implementation"
	}
	if _, known := variables[name]; !known {
		p.fail("a variable or a quoted string")
		return operand{}
	}
	p.advance(rest)
	return operand{variable: name}
}
