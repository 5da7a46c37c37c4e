package puppal

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// LocalZone returns the IANA name of this machine's time zone, for a pet that was
// given none. Where the system does not say, it is a zone with today's offset.
func LocalZone() string {
	link, _ := os.Readlink("/etc/localtime")
	file, _ := os.ReadFile("/etc/timezone")
	_, offset := time.Now().Zone()
	fixed := fmt.Sprintf("Etc/GMT%+d", -offset/3600) // these names count westwards
	for _, name := range []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), link, string(file), fixed} {
		if _, after, found := strings.Cut(name, "zoneinfo/"); found {
			name = after
		}
		if zone, err := ParseZone(name); err == nil {
			return zone
		}
	}
	return "UTC"
}
