// Package secret makes identifiers and credentials, and checks the latter in constant time.
package secret

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"
)

// ID returns a new identifier for a record. It is unique, but is no credential.
func ID() string { return strings.ToLower(rand.Text()[:20]) }

// Token returns a new credential of 128 bits. Store only its [Digest].
func Token() string { return strings.ToLower(rand.Text()) }

// Digest returns the SHA-256 of a token or a file, in hexadecimal.
func Digest[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}

// Equal reports whether given is the secret. Nothing equals an empty secret.
func Equal(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(Digest(given)), []byte(Digest(secret))) == 1 && secret != ""
}

// Hash returns the form in which to store a password or a PIN.
func Hash(password string) string {
	hash, err := bcrypt.GenerateFromPassword(condense(password), bcrypt.DefaultCost)
	if err != nil {
		panic(err) // the length and the cost are constants within bcrypt's limits
	}
	return string(hash)
}

// Matches reports whether a password is the one that was hashed. With no hash it
// says no in the same time, so that nobody learns which accounts exist.
func Matches(password, hash string) bool {
	if hash == "" {
		Hash(password)
		return false
	}
	return bcrypt.CompareHashAndPassword([]byte(hash), condense(password)) == nil
}

// condense fits a password of any length into bcrypt's 72 bytes, however the
// keyboard composed its characters.
func condense(password string) []byte { return []byte(Digest(norm.NFKC.String(password))) }

// CareCode returns eight random characters of Crockford's base 32.
func CareCode() string {
	const alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	code := make([]byte, 8)
	rand.Read(code)
	for i, b := range code {
		code[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(code)
}

// PIN returns six random digits.
func PIN() string {
	n, _ := rand.Int(rand.Reader, big.NewInt(1e6)) // the system's generator cannot fail
	return fmt.Sprintf("%06d", n)
}

// Tidy returns a care code or a PIN as it was issued, from how a person typed it:
// in any case or width, in groups, and with letters for the digits that they resemble.
func Tidy(typed string) string {
	typed = strings.Join(strings.Fields(strings.ToUpper(norm.NFKC.String(typed))), "")
	return strings.NewReplacer("-", "", "O", "0", "I", "1", "L", "1").Replace(typed)
}
