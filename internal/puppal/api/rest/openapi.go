package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"satchel/internal/puppal/api/loose"
)

// An Object is a piece of an OpenAPI document.
type Object = map[string]any

// A Section is operations that share a tag and a way to authenticate.
type Section struct {
	Name       string
	Security   Object
	Operations []Description
}

// OpenAPI returns the OpenAPI 3.1 document of some sections. enums gives, for each
// type of text that has only some values, a slice of them.
func OpenAPI(info Object, enums []any, sections ...Section) ([]byte, error) {
	s := newSchemas(enums)
	paths, security := map[string]Object{}, Object{}
	for _, section := range sections {
		security[section.Name] = section.Security
		for _, d := range section.Operations {
			if paths[d.Path] == nil {
				paths[d.Path] = Object{}
			}
			operation := d.operation(s)
			operation["tags"], operation["security"] = []string{section.Name}, []Object{{section.Name: []string{}}}
			paths[d.Path][strings.ToLower(d.Method)] = operation
		}
	}
	return json.MarshalIndent(Object{
		"openapi": "3.1.0", "info": info, "servers": []Object{{"url": "/"}}, "paths": paths,
		"components": Object{"schemas": s.named, "securitySchemes": security},
	}, "", "  ")
}

func (d Description) operation(s *schemas) Object {
	summary, more, _ := strings.Cut(d.Summary, ". ")
	operation := Object{"operationId": d.ID, "summary": strings.TrimSuffix(summary, "."), "responses": d.responses(s)}
	if more != "" {
		operation["description"] = more
	}
	var parameters []Object
	var inBody []loose.Member
	for _, m := range loose.Members(d.request) {
		if place := d.place(m); place == "body" {
			inBody = append(inBody, m)
		} else {
			parameters = append(parameters, Object{"name": m.Names[0], "in": place, "required": place == "path" || m.Required(), "schema": s.member(m)})
		}
	}
	if parameters != nil {
		operation["parameters"] = parameters
	}
	if inBody != nil {
		schema := s.request(inBody)
		content := Object{"application/json": Object{"schema": schema}}
		if d.Upload > 0 {
			content["multipart/form-data"] = Object{"schema": schema, "encoding": Object{"photo": Object{"contentType": "image/*"}}}
		}
		operation["requestBody"] = Object{
			"description": fmt.Sprintf("At most %d MB.", cmp.Or(d.Upload, MaxBody)>>20), "required": schema["required"] != nil, "content": content,
		}
	}
	return operation
}

func (d Description) responses(s *schemas) Object {
	answer := func(description string, t reflect.Type) Object {
		return Object{"description": description, "content": Object{"application/json": Object{"schema": s.of(t)}}}
	}
	responses := Object{"default": answer("A refusal (4xx), or a failure that is worth trying again (5xx).", reflect.TypeFor[Problem]())}
	if d.response == reflect.TypeFor[JPEG]() {
		responses["200"] = Object{"description": "The picture.", "content": Object{"image/jpeg": Object{}}}
		return responses
	}
	responses["200"] = answer("Done.", d.response)
	if d.response.Implements(reflect.TypeFor[Unfinished]()) {
		responses["202"] = answer("Stored, and still being analysed.", d.response)
	}
	return responses
}
