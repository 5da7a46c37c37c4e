package frontend

import "strconv"

// A Table is a decoded TOML table whose values take several shapes, as the
// clients' settings do. A key that is absent or of another shape reads as empty.
type Table map[string]any

// Table returns the table at a path of keys, or nil.
func (t Table) Table(keys ...string) Table {
	for _, key := range keys {
		t, _ = t[key].(map[string]any)
	}
	return t
}

// Tables returns a key's table, or each table in its array.
func (t Table) Tables(key string) []Table {
	var tables []Table
	for _, item := range t.items(key) {
		if table, ok := item.(map[string]any); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

// Text returns a key's string, or its boolean as "true" or "false".
func (t Table) Text(key string) string { return text(t[key]) }

// Texts returns a key's text, or each text in its array.
func (t Table) Texts(key string) []string {
	var texts []string
	for _, item := range t.items(key) {
		if text := text(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (t Table) items(key string) []any {
	if array, ok := t[key].([]any); ok {
		return array
	}
	return []any{t[key]}
}

func text(value any) string {
	if on, ok := value.(bool); ok {
		return strconv.FormatBool(on)
	}
	text, _ := value.(string)
	return text
}
