package url

import (
	"strings"

	"satchel/internal/datasaver/command"
)

// list returns the addresses in a file that has one a line. The file may be any
// that the command cares to name, so a line that is not a whole address is
// neither shown nor sent, not even to the server that wget's --base names.
func (p *plan) list(name command.Word) (addresses []command.Word) {
	for line := range strings.Lines(p.text(name)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if !isAddress(line) {
			p.gap("some lines of the list are not whole addresses")
			continue
		}
		address := command.Word{Text: line}
		p.mention(address)
		if addresses = append(addresses, address); len(addresses) == p.room() {
			break
		}
	}
	return addresses
}

func isAddress(line string) bool {
	return strings.Contains(line, "/") && startsWithHost(line)
}
