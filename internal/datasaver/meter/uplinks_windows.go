package meter

import (
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// From netioapi.h and ipifcons.h.
const (
	hardwareInterface = 1 << 0
	filterInterface   = 1 << 1 // repeats the counters of the adapter below it

	gsmModem, cdmaModem = 243, 244
)

func (s *Snapshot) read() error {
	s.Boot = bootNumber()
	var table *windows.MibIfTable2
	if err := windows.GetIfTable2Ex(windows.MibIfTableNormal, &table); err != nil {
		return os.NewSyscallError("GetIfTable2Ex", err)
	}
	defer windows.FreeMibTable(unsafe.Pointer(table))
	for _, row := range unsafe.Slice(&table.Table[0], table.NumEntries) {
		flags := row.InterfaceAndOperStatusFlags
		if flags&filterInterface == 0 && (flags&hardwareInterface != 0 || row.Type == gsmModem || row.Type == cdmaModem) {
			s.Uplinks[strconv.FormatUint(row.InterfaceLuid, 16)] = Uplink{
				Received: Counter{row.InOctets, row.InUcastPkts + row.InNUcastPkts},
				Sent:     Counter{row.OutOctets, row.OutUcastPkts + row.OutNUcastPkts},
			}
		}
	}
	return nil
}

// bootNumber is empty if Windows keeps none. A restart then looks like a reset.
func bootNumber() string {
	const path = `SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters`
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	number, _, err := key.GetIntegerValue("BootId")
	if err != nil {
		return ""
	}
	return strconv.FormatUint(number, 10)
}
