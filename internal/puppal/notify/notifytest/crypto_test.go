package notifytest

import (
	"crypto/ecdh"
	"strings"
	"testing"
)

func TestDecryptsTheExampleOfRFC8291(t *testing.T) {
	t.Parallel()
	key, err := ecdh.P256().NewPrivateKey(decode("q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94"))
	if err != nil {
		t.Fatal(err)
	}
	auth := decode("BTBZMqHH6r4Tts7J_aSIgg")
	body := decode("DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_" +
		"yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN")
	if text, err := decrypt(body, key, auth); err != nil || !strings.HasSuffix(string(text), "a watermelon") {
		t.Errorf("got %q, %v", text, err)
	}
	body[len(body)-20]++
	if _, err := decrypt(body, key, auth); err == nil {
		t.Error("a changed message was accepted")
	}
}
