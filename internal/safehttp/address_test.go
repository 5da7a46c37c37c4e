package safehttp

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.2.3.4 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
			2a00::1 2001:200::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4 2002:102:304::1`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.0.1 169.254.7.7 172.16.0.1 172.31.255.255 192.0.0.8
			192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::1.2.3.4 ::ffff:0:1.2.3.4 fe80::1 fec0::1 fd00::1 ff02::1 100::1 64:ff9b:1::1.2.3.4
			2001::1 2001:db8::1 3fff::1 2a00::1%eth0 ::ffff:1.2.3.4%eth0`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("isPublic(%s) = %v", address, !want)
			}
		}
	}
}

func TestAnIPv4AddressIsJudgedAlikeInEveryDisguise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		n := random.Uint32()
		addr := netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
		if (addr.IsPrivate() || !addr.IsGlobalUnicast()) && isPublic(addr) {
			t.Errorf("%s counts as public", addr)
		}
		for _, inIPv6 := range []string{"::ffff:" + addr.String(), "64:ff9b::" + addr.String(), fmt.Sprintf("2002:%x:%x::1", n>>16, n&0xffff)} {
			if isPublic(netip.MustParseAddr(inIPv6)) != isPublic(addr) {
				t.Errorf("%s is judged unlike %s", inIPv6, addr)
			}
		}
		for _, legacy := range []string{fmt.Sprint(n), fmt.Sprintf("0x%x", n), fmt.Sprintf("0%o.%d", n>>24, n&0xffffff)} {
			if got := parseLegacyIPv4(legacy); got != addr {
				t.Errorf("%s is read as %s, want %s", legacy, got, addr)
			}
		}
	}
}

func TestIsLoopback(t *testing.T) {
	for want, hosts := range map[bool]string{
		true:  "localhost LOCALHOST. app.localhost 127.0.0.1 127.9.9.9 127.1 2130706433 0x7F.1 0177.0.0.1 0 0.0.0.0 ::1 :: ::ffff:127.0.0.1 ｌocalhost",
		false: "localhost.test notlocalhost 127.0.0.1.test 128.0.0.1 10.0.0.1 127.0.0.256 127.0.0.0.1 ::2",
	} {
		for host := range strings.FieldsSeq(hosts) {
			if IsLoopback(host) != want {
				t.Errorf("IsLoopback(%s) = %v", host, !want)
			}
		}
	}
}

func TestAlternateFamilies(t *testing.T) {
	if got, want := alternateFamilies(addrs("::1 ::2 ::3 ::ffff:1.0.0.1")), addrs("::1 1.0.0.1 ::2 ::3"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzLegacyIPv4(f *testing.F) {
	for _, seed := range []string{"127.1", "0x7f.0.0.1", "017700000001", "1.2.3.4.5", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, host string) {
		host = canonicalHost(host)
		got := parseLegacyIPv4(host)
		if got.IsValid() && !endsInNumber(host) {
			t.Errorf("%q is an address, and would be resolved as a name", host)
		}
		if want, err := netip.ParseAddr(host); err == nil && want.Is4() && got != want {
			t.Errorf("%q is read as %s", host, got)
		}
	})
}
