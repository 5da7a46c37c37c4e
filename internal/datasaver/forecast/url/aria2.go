package url

import (
	"os"
	"path"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// aria2c takes only URIs, torrents and metalinks as operands, so of its long
// options this lists those whose value matters or could pass for one of them.
var aria2Options = command.Options{
	Interspersed: true,
	Valued: `-d -i -j -k -l -m -M -o -O -s -t -T -u -U -x
	--all-proxy --bt-exclude-tracker --bt-tracker --conf-path --dir --ftp-proxy --header --http-passwd
	--http-proxy --http-user --https-proxy --input-file --load-cookies --log --metalink-base-uri
	--metalink-file --out --referer --rpc-secret --torrent-file --user-agent`,
}

const described = "a torrent or metalink stands for files whose sizes were not looked up"

func readAria2(p *plan) {
	args := aria2Options.Split(p.inv.Args)
	if args.Has("-h", "--help", "-v", "--version") || isOn(args, "--dry-run") || isOn(args, "-S", "--show-files") {
		return
	}
	for _, file := range args.Values("-T", "--torrent-file", "-M", "--metalink-file") {
		p.mention(file)
		p.gap(described)
	}
	addAria2(p, args)
	if list, ok := args.Value("-i", "--input-file"); ok {
		for _, entry := range parseAria2List(p.text(list), p.room()) {
			entry.Options = slices.Concat(slices.DeleteFunc(slices.Clone(args.Options), namesOutput), entry.Options)
			addAria2(p, entry)
		}
	}
}

func namesOutput(o command.Option) bool { return o.Name == "-o" || o.Name == "--out" }

// isOn reads a switch, which may be given as --name=false.
func isOn(args command.Parsed, names ...string) bool {
	value, given := args.Value(names...)
	return given && value.Text != "false"
}

// parseAria2List reads the first entries of an input file: a line of URIs with
// tabs between, and then indented lines of options.
func parseAria2List(text string, limit int) (entries []command.Parsed) {
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case line[0] != ' ' && line[0] != '\t':
			if len(entries) == limit {
				return entries
			}
			var entry command.Parsed
			for uri := range strings.SplitSeq(trimmed, "\t") {
				entry.Operands = append(entry.Operands, command.Word{Text: uri})
			}
			entries = append(entries, entry)
		case len(entries) > 0:
			name, value, _ := strings.Cut(trimmed, "=")
			last := &entries[len(entries)-1]
			last.Options = append(last.Options, command.Option{Name: "--" + name, Value: command.Word{Text: value}})
		}
	}
	return entries
}

// addAria2 adds URIs that are mirrors of one file, or with -Z a file each.
func addAria2(p *plan, args command.Parsed) {
	var uris []command.Word
	for _, operand := range args.Operands {
		switch {
		case isDescription(operand.Text):
			p.mention(operand)
			p.gap(described)
		case operand.Unknown || strings.Contains(operand.Text, "://"):
			p.mention(operand)
			uris = append(uris, aria2Expand(p, args, operand)...)
		}
	}
	if !isOn(args, "-Z", "--force-sequential") && len(uris) > 1 {
		overHTTP := slices.IndexFunc(uris, func(uri command.Word) bool { return strings.HasPrefix(uri.Text, "http") })
		uris = uris[max(0, overHTTP):][:1]
	}
	for _, uri := range uris {
		p.add(aria2Transfer(p, args, uri))
	}
}

func isDescription(operand string) bool {
	name, _, _ := strings.Cut(operand, "?")
	return name == "magnet:" || slices.Contains([]string{".torrent", ".metalink", ".meta4"}, path.Ext(name))
}

func aria2Expand(p *plan, args command.Parsed, uri command.Word) (uris []command.Word) {
	if !isOn(args, "-P", "--parameterized-uri") || !isLiteral(uri) {
		return []command.Word{uri}
	}
	pattern, ok := parseGlob(uri.Text, p.room())
	if !ok {
		return []command.Word{uri}
	}
	for _, m := range pattern.expand(p.room()) {
		uris = append(uris, command.Word{Text: m.url})
	}
	return uris
}

func aria2Transfer(p *plan, args command.Parsed, uri command.Word) transfer {
	t := p.newTransfer()
	t.setAddress(uri, "http")
	t.resumeFlag, t.withheld = "-c", args.Has("--http-user", "--load-cookies")
	for _, line := range args.Values("--header") {
		t.header(line)
	}
	if proxy, _ := args.Value("--all-proxy", "--http-proxy", "--https-proxy"); proxy.Text != "" {
		t.unprobed = ownRoute
	}
	dir, _ := args.Value("-d", "--dir")
	name, named := args.Value("-o", "--out")
	if !named {
		name = command.Word{Text: t.decodedName(), Unknown: uri.Unknown}
	}
	t.file = p.path(dir, name)
	switch {
	case p.exists(t.file) && p.exists(t.file+".aria2"):
		// The pieces arrive in any order, so the file's length says nothing.
		t.file = ""
		t.qualify(forecast.AtMost, "an earlier attempt will be resumed")
	case isOn(args, "-c", "--continue"):
		if t.ifExists = resume; p.exists(t.file) {
			t.qualify(forecast.Estimate, "aria2c resumes from the last whole piece")
		}
	}
	return t
}

func (p *plan) exists(file string) bool {
	if p.session == nil || p.session.Remote() {
		return false
	}
	_, err := os.Stat(file)
	return err == nil
}
