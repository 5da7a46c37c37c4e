package notifytest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"time"
)

// decode returns nil for what is not base64url, which then fails a later check.
func decode(text string) []byte {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return nil
	}
	return data
}

// verify checks an Authorization header (RFC 8292, sections 2 and 3).
func verify(authorization, origin string) (key, subject string, err error) {
	parts := regexp.MustCompile(`^vapid t=(([\w-]+)\.([\w-]+))\.([\w-]{86}), ?k=([\w-]+)$`).FindStringSubmatch(authorization)
	if parts == nil {
		return "", "", errors.New("it has no VAPID token")
	}
	digest, signature, key := sha256.Sum256([]byte(parts[1])), decode(parts[4]), parts[5]
	public, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), decode(key))
	if err != nil || !ecdsa.Verify(public, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
		return "", "", errors.New("its signature is wrong")
	}
	var token struct {
		Alg, Aud, Sub string
		Exp           int64
	}
	err = errors.Join(json.Unmarshal(decode(parts[2]), &token), json.Unmarshal(decode(parts[3]), &token))
	left := time.Until(time.Unix(token.Exp, 0))
	if err != nil || token.Alg != "ES256" || token.Aud != origin || left <= 0 || left > 24*time.Hour ||
		!regexp.MustCompile(`^(mailto:[^:]+@|https://).`).MatchString(token.Sub) {
		return "", "", fmt.Errorf("its token says %+v", token)
	}
	return key, token.Sub, nil
}

// decrypt opens a message of one record (RFC 8291, section 3; RFC 8188, section 2).
func decrypt(body []byte, own *ecdh.PrivateKey, auth []byte) ([]byte, error) {
	const saltEnd, sizeEnd, keyStart, keyEnd = 16, 20, 21, 86
	if len(body) < keyEnd || body[sizeEnd] != keyEnd-keyStart || len(body)-keyEnd >= int(binary.BigEndian.Uint32(body[saltEnd:])) {
		return nil, errors.New("it is not one record with a key")
	}
	sender, err := ecdh.P256().NewPublicKey(body[keyStart:keyEnd])
	if err != nil {
		return nil, err
	}
	shared, err := own.ECDH(sender)
	if err != nil {
		return nil, err
	}
	// The sizes are fixed and valid, so none of these can fail.
	material, _ := hkdf.Key(sha256.New, shared, auth, "WebPush: info\x00"+string(own.PublicKey().Bytes())+string(sender.Bytes()), 32)
	key, _ := hkdf.Key(sha256.New, material, body[:saltEnd], "Content-Encoding: aes128gcm\x00", 16)
	nonce, _ := hkdf.Key(sha256.New, material, body[:saltEnd], "Content-Encoding: nonce\x00", 12)
	block, _ := aes.NewCipher(key)
	gcm, _ := cipher.NewGCM(block)
	padded, err := gcm.Open(nil, nonce, body[keyEnd:], nil)
	if err != nil {
		return nil, err
	}
	payload, last := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if !last {
		return nil, errors.New("its record is not marked as the last")
	}
	return payload, nil
}
