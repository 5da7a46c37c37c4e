package rest

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/loose"
)

// BodyTimeout is how long a request's body may take to arrive.
const BodyTimeout = 5 * time.Minute

const maxParts = 100

// read gathers a request's fields into one object, from its path, headers, query and body.
func (d Description) read(w http.ResponseWriter, r *http.Request) (loose.Value, error) {
	fields := loose.Value{Kind: loose.Object}
	for _, m := range loose.Members(d.request) {
		switch name := m.Names[0]; d.place(m) {
		case "path":
			fields.Items = append(fields.Items, loose.Field(name, r.PathValue(name)))
		case "header":
			fields.Items = append(fields.Items, loose.Field(name, r.Header.Get(name)))
		}
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return fields, puppal.Invalid.Refuse("query", "The query cannot be read: %v. Escape its values.", "无法解析查询参数：%v。请对参数值进行转义。", err)
	}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		for _, text := range query[key] {
			fields.Items = append(fields.Items, loose.Field(key, text))
		}
	}
	body, err := readBody(w, r, cmp.Or(d.Upload, MaxBody))
	fields.Items = append(fields.Items, body...)
	return fields, err
}

// place returns where a member of the request is usually sent.
func (d Description) place(m loose.Member) string {
	switch {
	case strings.Contains(d.Path, "{"+m.Names[0]+"}"):
		return "path"
	case d.Method == http.MethodGet || d.Method == http.MethodDelete:
		return "query"
	}
	return cmp.Or(m.Tag.Get("in"), "body")
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) (fields []loose.Value, err error) {
	tooLarge := puppal.TooLarge.Refuse("body", "The request is over the limit of %d MB. Send less.", "请求超过了 %d MB 的上限。请减小后再试。", limit>>20)
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	// Not every writer has deadlines. One left in place would cancel a wait for the model.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(BodyTimeout))
	body := http.MaxBytesReader(w, r.Body, limit)
	// Whatever is not a multipart form is JSON: curl calls it a plain form, and others call it nothing.
	if kind, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		fields, err = readForm(multipart.NewReader(body, params["boundary"]))
	} else {
		fields, err = readJSON(body)
	}
	if err == nil {
		_ = connection.SetReadDeadline(time.Time{})
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil && puppal.KindOf(err) == 0 {
		return nil, puppal.Invalid.Refuse("body", "The body is malformed, or did not arrive whole within %d minutes. Send it again.",
			"请求内容格式有误，或未能在 %d 分钟内完整送达。请重新发送。", int(BodyTimeout.Minutes()))
	}
	return fields, err
}

func readJSON(body io.Reader) ([]loose.Value, error) {
	text, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	object, err := loose.Parse("", text)
	if object.Kind == loose.List || object.Kind == loose.Scalar {
		return nil, puppal.Invalid.Refuse("body", "This is not a JSON object. Send the fields in braces.", "内容不是 JSON 对象。请把字段放在花括号里。")
	}
	return object.Items, err
}

func readForm(form *multipart.Reader) (fields []loose.Value, err error) {
	for range maxParts + 1 {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short gives an error that wraps it
			return fields, nil
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		field := loose.Field(part.FormName(), "")
		if part.FileName() != "" || !utf8.Valid(data) {
			field.Kind, field.Data = loose.File, data
		} else {
			field.Text = string(data)
		}
		fields = append(fields, field)
	}
	return nil, puppal.TooLarge.Refuse("body", "The form has over %d parts. Send only the fields that PupPal takes.", "表单超过 %d 项。请只发送 PupPal 需要的字段。", maxParts)
}
