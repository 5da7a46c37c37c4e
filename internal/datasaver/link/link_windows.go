package link

import (
	"context"
	"unsafe"

	"golang.org/x/sys/windows"
)

// The values of NL_NETWORK_CONNECTIVITY_COST_HINT.
const (
	costUnrestricted = 1 + iota
	costFixed
	costVariable
)

func ask(context.Context) Answer {
	var hint struct { // NL_NETWORK_CONNECTIVITY_HINT
		_, cost       int32
		_, _, roaming bool
	}
	getHint := windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetNetworkConnectivityHint")
	if getHint.Find() != nil {
		return Unknown
	}
	switch status, _, _ := getHint.Call(uintptr(unsafe.Pointer(&hint))); {
	case status != 0:
		return Unknown
	case hint.cost == costFixed || hint.cost == costVariable || hint.roaming:
		return Yes
	case hint.cost == costUnrestricted:
		return No
	}
	return Unknown
}
