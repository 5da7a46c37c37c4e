package blob

import (
	"fmt"
	"strings"
	"testing"
)

func environment(variables ...string) func(string) string {
	return func(name string) string {
		for _, variable := range variables {
			if value, found := strings.CutPrefix(variable, name+"="); found {
				return value
			}
		}
		return ""
	}
}

func TestAddresses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		location string
		env      []string
		want     address
		asksRole bool
	}{
		{"s3://pets", nil, address{"pets", "", amazon, "", true}, true},
		{"S3://pets/a/b/", []string{"AWS_REGION=eu-west-1", "AWS_EC2_METADATA_DISABLED=TRUE"}, address{"pets", "a/b/", amazon, "eu-west-1", true}, false},
		{"s3://pets?endpoint=s3.example&region=auto", []string{"AWS_REGION=x"}, address{"pets", "", "s3.example", "auto", true}, false},
		{"s3://pets/a", []string{"AWS_ENDPOINT_URL=http://nas:9000/"}, address{"pets", "a/", "nas:9000", "", false}, false},
	} {
		got, err := parseAddress(c.location, environment(c.env...))
		if asksRole := len(got.providers(environment(c.env...))) == 3; err != nil || got != c.want || asksRole != c.asksRole {
			t.Errorf("%s gives %+v, asking for a role: %v, %v", c.location, got, asksRole, err)
		}
	}
	for location, want := range map[string]string{
		"s3://me:hunter22/x@pets":                     "AWS_SECRET_ACCESS_KEY",
		"s3://pets?endpoint=me:hunter22%40s3.example": "not a server's address",
		"s3://pets?secret=hunter22":                   `"secret"`,
		"s3:///photos":                                "start with a bucket",
		"s3://nas:9000/pets":                          "start with a bucket",
		"s3://pets?endpoint=https://s3.example/pets":  "not a server's address",
	} {
		if _, err := parseAddress(location, environment()); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%s gives %v, want %q", location, err, want)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add("pets/a?endpoint=http://nas:9000&region=r")
	f.Fuzz(func(t *testing.T, rest string) {
		if a, err := parseAddress("s3://"+rest, environment()); err == nil && (a.bucket == "" || a.host == "" || strings.HasPrefix(a.prefix, "/")) {
			t.Errorf("got %+v", a)
		}
	})
}
