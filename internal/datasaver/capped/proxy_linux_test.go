package capped

import (
	"strings"
	"testing"
)

// This is not parallel, because it chooses the process's trusted certificates, as only Linux can.
func TestAProxyThatSpeaksTLS(t *testing.T) {
	theirs, address := startProxy(t, 100*size, origins(t, files()))
	front, env := serve(t, "https", theirs)
	ca, _ := environment(env).lookup("CURL_CA_BUNDLE")
	t.Setenv("SSL_CERT_FILE", ca)
	for host, works := range map[string]bool{"example.com": true, "not-in-the-certificate.test": false} {
		hosts := map[string]string{host + ":443": strings.TrimPrefix(front, "https://")}
		_, ours := startProxy(t, 100*size, hosts, "all_proxy=https://"+address.User.String()+"@"+host)
		for _, scheme := range []string{"http", "https"} {
			if body, err := fetch(ours, scheme+"://files.test/data"); (len(body) == size) != works {
				t.Errorf("%s through %s: %d bytes, %v", scheme, host, len(body), err)
			}
		}
	}
}
