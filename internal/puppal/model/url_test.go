package model_test

import (
	"strings"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model"
)

var addresses = map[string]string{
	"https://openrouter.ai/api/v1":                       "https://openrouter.ai/api/v1",
	"openrouter.ai":                                      "https://openrouter.ai/api/v1",
	"HTTPS://OpenRouter.ai/api/v1/chat/completions/\r\n": "https://openrouter.ai/api/v1",
	"\ufeff\"https://llm.example.com/\"":                 "https://llm.example.com/v1",
	"llm.example.com/openai/v1/models":                   "https://llm.example.com/openai/v1",
	"https://llm.example.com/v1beta/openai/":             "https://llm.example.com/v1beta/openai",
	"https://llm.example.com/chat/completions":           "https://llm.example.com/v1",
	"localhost:11434":                                    "http://localhost:11434/v1",
	"localhost:11434/api/chat":                           "http://localhost:11434/v1",
	"ｈｔｔｐ：//localhost：8080/#/":                           "http://localhost:8080/v1",
	"192.168.1.20:8080":                                  "http://192.168.1.20:8080/v1",
	"203.0.113.5:8080":                                   "https://203.0.113.5:8080/v1",
	"[::1]:8642/v1":                                      "http://[::1]:8642/v1",
	"nas.local:8080":                                     "http://nas.local:8080/v1",
	"nas:443":                                            "https://nas:443/v1",
}

func TestCheckURL(t *testing.T) {
	t.Parallel()
	for typed, want := range addresses {
		if got, err := model.CheckURL(typed); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
	for _, typed := range []string{"", "  ", "http://", "http:/host", "ftp://host", "file:///etc", "my model", "host/a b", "host:99999", "host:port", "host/" + strings.Repeat("a", 500)} {
		_, err := model.CheckURL(typed)
		wantRefusal(t, err, puppal.Invalid, "url", "not a web address")
	}
	for _, typed := range []string{"https://me:secret@host/v1", "host/v1?key=secret"} {
		_, err := model.CheckURL(typed)
		wantRefusal(t, err, puppal.Invalid, "url", "may not hold a password")
	}
}

// FuzzCheckURL holds that a stored address means the same when it is used.
func FuzzCheckURL(f *testing.F) {
	for typed := range addresses {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if once, err := model.CheckURL(typed); err == nil {
			if twice, err := model.CheckURL(once); twice != once {
				t.Errorf("%q became %q, then %q, %v", typed, once, twice, err)
			}
		}
	})
}
