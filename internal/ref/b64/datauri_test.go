package b64

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

// TestDataURIsAgainstFetch compares with Node's fetch, which follows the WHATWG
// standard and reads a data: URI without any network.
func TestDataURIsAgainstFetch(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	some := func(most int, pieces ...string) string {
		var text strings.Builder
		for range rng.IntN(most + 1) {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		return text.String()
	}
	uris := make([]string, 3000)
	for i := range uris {
		uris[i] = "data:" + some(1, "text/html", "IMAGE/Png", " a/b ", "plain", "a/", "é/b", "a/b%20") +
			some(3, ";charset=x", ";CHARSET=Y", `;charset="q\z"`, "; charset=w", ";charset=", ";charset", ";a=b", `;a="b;charset=c"`, ";", ";base64") +
			some(2, ";base64", ";base64", "; BASE64 ", ";base64x", ";bas\te64") + ",,,,,,,;"[i%8:i%8+1] +
			some(5, "QUJD", "QUJD", "QQ", "QUI", "=", "==", "%3D", "%20", " ", "\n", "%0C", "%0B", "-", "+/", "%", "%FF", "é", "?", ",", "#f")
	}
	input, _ := json.Marshal(uris)
	out := testenv.Run(t, "node", "-e", `
const {MIMEType} = require("util");
const read = async uri => {
	const response = await fetch(uri), type = new MIMEType(response.headers.get("content-type"));
	return {Essence: type.essence, Charset: type.params.get("charset"), Hex: Buffer.from(await response.arrayBuffer()).toString("hex")};
};
const uris = JSON.parse(require("fs").readFileSync(process.argv[1]));
Promise.all(uris.map(uri => read(uri).catch(() => null))).then(all => console.log(JSON.stringify(all)));`,
		testenv.Write(t, "uris.json", input))
	var fetched []*struct{ Essence, Charset, Hex string }
	if err := json.Unmarshal(out, &fetched); err != nil {
		t.Fatal(err)
	}
	accepted := 0
	for i, uri := range uris {
		d, err := decode(uri)
		want := fetched[i]
		if (err == nil) != (want != nil) {
			t.Errorf("%q: got the error %v, but fetch gives %v", uri, err, want)
		}
		if err != nil || want == nil {
			continue
		}
		accepted++
		// Where fetch assumes US-ASCII, we leave the charset open.
		charset := cmp.Or(d.charset, "US-ASCII")
		if hex.EncodeToString(d.data) != want.Hex || charset != cmp.Or(want.Charset, "US-ASCII") || !strings.Contains(d.encoding, want.Essence) {
			t.Errorf("%q: got %s, %x; fetch gives %v", uri, d.encoding, d.data, *want)
		}
	}
	if accepted < len(uris)/3 {
		t.Errorf("only %d URIs were valid", accepted)
	}
}
