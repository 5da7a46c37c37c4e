package b64

import (
	"cmp"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"strings"
	"time"

	"satchel/internal/ref/show"
)

const maxCertificates = 10

// A certificate is the start of an X.509 certificate (RFC 5280 §4.1). It is read
// with encoding/asn1 because crypto/x509 imports net.
type certificate struct {
	Signed struct {
		Version   int `asn1:"optional,explicit,default:0,tag:0"`
		Serial    asn1.RawValue
		Algorithm pkix.AlgorithmIdentifier
		Issuer    pkix.RDNSequence
		Validity  struct{ NotBefore, NotAfter time.Time }
		Subject   pkix.RDNSequence
	}
}

func parseCertificate(der []byte) (certificate, bool) {
	var c certificate
	_, err := asn1.Unmarshal(der, &c)
	return c, err == nil
}

// pemCertificates returns the certificates among the PEM blocks of text.
func pemCertificates(text string) []certificate {
	var found []certificate
	// pem.Decode searches on from each bad block, so it is given one at a time.
	const begin = "-----BEGIN CERTIFICATE-----"
	for _, part := range strings.Split(text, begin)[1:] {
		if block, _ := pem.Decode([]byte(begin + part)); block != nil {
			if c, ok := parseCertificate(block.Bytes); ok {
				found = append(found, c)
			}
		}
	}
	return found
}

func addCertificates(r *show.Report, certificates []certificate, now time.Time) {
	for i, c := range certificates[:min(len(certificates), maxCertificates)] {
		if len(certificates) == 1 {
			r.Headf("Certificate")
		} else {
			r.Headf("Certificate %d of %d", i+1, len(certificates))
		}
		validity, state := c.Signed.Validity, ""
		switch {
		case now.After(validity.NotAfter):
			state = " (expired)"
		case now.Before(validity.NotBefore):
			state = " (not valid yet)"
		}
		r.Rowf("subject", "%s", formatName(c.Signed.Subject))
		r.Rowf("issuer", "%s", formatName(c.Signed.Issuer))
		r.Rowf("starts", "%s UTC", validity.NotBefore.UTC().Format(time.DateTime))
		r.Rowf("expires", "%s UTC%s", validity.NotAfter.UTC().Format(time.DateTime), state)
		r.Notef("a certificate is only read: its signature and its chain of trust were not verified")
	}
}

// formatName lists a name's attributes in their order. A value that could pass
// for several is quoted.
func formatName(name pkix.RDNSequence) string {
	const maxAttributes, longest = 16, 128
	short := map[string]string{
		"2.5.4.3": "CN", "2.5.4.5": "serialNumber", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST", "2.5.4.9": "street",
		"2.5.4.10": "O", "2.5.4.11": "OU", "0.9.2342.19200300.100.1.25": "DC", "1.2.840.113549.1.9.1": "emailAddress",
	}
	var parts []string
	for _, set := range name {
		for _, attribute := range set {
			if len(parts) == maxAttributes {
				return strings.Join(parts, ", ") + ", ..."
			}
			oid, _ := show.Cut(attribute.Type.String(), longest)
			value := fmt.Sprint(attribute.Value)
			if quoted := show.Quote(value, longest); quoted != `"`+value+`"` || strings.ContainsAny(value, ",=") {
				value = quoted
			}
			parts = append(parts, cmp.Or(short[oid], oid)+"="+value)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "(empty)")
}
