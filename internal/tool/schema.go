package tool

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// property is the JSON Schema of one argument. It keeps to the keywords that
// every model provider accepts.
type property struct {
	Type        Type      `json:"type"`
	Items       *property `json:"items,omitempty"`
	Description string    `json:"description,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
	Minimum     *float64  `json:"minimum,omitempty"`
	Maximum     *float64  `json:"maximum,omitempty"`
	Default     any       `json:"default,omitempty"`
}

// MarshalJSON writes the JSON Schema of the arguments, in their order.
func (params Params) MarshalJSON() ([]byte, error) {
	var properties [][]byte
	var required []string
	for _, p := range params {
		schema, err := marshal(p.property())
		if err != nil {
			return nil, fmt.Errorf("argument %s: %w", p.Name, err)
		}
		properties = append(properties, fmt.Appendf(nil, "%q:%s", p.Name, schema))
		if p.Required {
			required = append(required, p.Name)
		}
	}
	return marshal(struct {
		Type       string          `json:"type"`
		Properties json.RawMessage `json:"properties"`
		Required   []string        `json:"required,omitempty"`
	}{"object", fmt.Appendf(nil, "{%s}", bytes.Join(properties, []byte(","))), required})
}

func (p Param) property() property {
	schema := property{Type: p.Type, Description: p.Help, Enum: p.Enum, Minimum: p.Min, Maximum: p.Max}
	if p.Type == Array {
		schema.Items = &property{Type: p.Item}
	}
	switch {
	case p.Default == "":
	case p.Type == String:
		schema.Default = p.Default
	default:
		schema.Default = json.RawMessage(p.Default)
	}
	return schema
}
