package url

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

var curlOptions = command.Options{Valued: `-A -b -c -C -d -D -e -E -F -H -K -m -o -P -Q -r -t -T -u -U -w -x -X -y -Y -z
	--abstract-unix-socket --alt-svc --aws-sigv4 --cacert --capath --cert --cert-type --ciphers --config
	--connect-timeout --connect-to --continue-at --cookie --cookie-jar --create-file-mode --crlfile --curves
	--data --data-ascii --data-binary --data-raw --data-urlencode --delegation --dns-interface --dns-ipv4-addr
	--dns-ipv6-addr --dns-servers --doh-url --dump-header --ech --egd-file --engine --etag-compare --etag-save
	--expand-data --expand-header --expand-json --expand-output --expand-url --expand-user --expand-variable
	--expect100-timeout --form --form-string --ftp-account --ftp-alternative-to-user --ftp-method --ftp-port
	--ftp-ssl-ccc-mode --happy-eyeballs-timeout-ms --haproxy-clientip --header --hostpubmd5 --hostpubsha256
	--hsts --interface --ip-tos --ipfs-gateway --json --keepalive-cnt --keepalive-time --key --key-type
	--knownhosts --krb --libcurl --limit-rate --local-port --login-options --mail-auth --mail-from --mail-rcpt
	--max-filesize --max-redirs --max-time --netrc-file --noproxy --oauth2-bearer --output --output-dir
	--parallel-max --parallel-max-host --pass --pinnedpubkey --preproxy --proto --proto-default --proto-redir
	--proxy --proxy-cacert --proxy-capath --proxy-cert --proxy-cert-type --proxy-ciphers --proxy-crlfile
	--proxy-header --proxy-key --proxy-key-type --proxy-pass --proxy-pinnedpubkey --proxy-service-name
	--proxy-tls13-ciphers --proxy-tlsauthtype --proxy-tlspassword --proxy-tlsuser --proxy-user --proxy1.0
	--pubkey --quote --random-file --range --rate --referer --request --request-target --resolve --retry
	--retry-delay --retry-max-time --sasl-authzid --service-name --sigalgs --socks4 --socks4a --socks5
	--socks5-gssapi-service --socks5-hostname --speed-limit --speed-time --ssl-sessions --stderr
	--telnet-option --tftp-blksize --time-cond --tls-max --tls13-ciphers --tlsauthtype --tlspassword --tlsuser
	--trace --trace-ascii --trace-config --unix-socket --upload-file --upload-flags --url --url-query --user
	--user-agent --variable --vlan-priority --write-out`}

func readCurl(p *plan) {
	options := p.withCurlConfigs(append(p.curlDefaults(), curlInOrder(p.inv.Args)...))
	if (command.Parsed{Options: options}).Has("-h", "--help", "-M", "--manual", "-V", "--version") {
		return
	}
	group := newCurlGroup(p)
	for _, option := range options {
		if option.Name == "-:" || option.Name == "--next" {
			group.addTo(p)
			group = newCurlGroup(p)
		}
		group.setRequest(option)
		group.setOutput(option)
	}
	group.addTo(p)
}

// curlInOrder spells each operand as --url, because its place among the options matters.
func curlInOrder(args []command.Word) (options []command.Option) {
	for len(args) > 0 {
		parsed := curlOptions.Split(args)
		options = append(options, parsed.Options...)
		if args = parsed.Operands; len(args) > 0 {
			options = append(options, command.Option{Name: "--url", Value: args[0]})
			args = args[1:]
		}
	}
	return options
}

// curlDefaults returns the options in the user's own .curlrc.
func (p *plan) curlDefaults() []command.Option {
	if p.session == nil || len(p.inv.Args) > 0 && (strings.HasPrefix(p.inv.Args[0].Text, "-q") || p.inv.Args[0].Text == "--disable") {
		return nil
	}
	for _, dir := range []string{p.session.Getenv("CURL_HOME"), p.session.Home()} {
		if !filepath.IsAbs(dir) {
			continue
		}
		if data, err := p.session.ReadFile(filepath.Join(dir, ".curlrc")); err == nil {
			// A proxy named there is the user's usual way out, not the command's own.
			return slices.DeleteFunc(parseCurlConfig(string(data)), func(o command.Option) bool { return o.Name == "--proxy" || o.Name == "-x" })
		}
	}
	return nil
}

// withCurlConfigs puts the options of each configuration file in its place.
func (p *plan) withCurlConfigs(options []command.Option) (all []command.Option) {
	for _, option := range options {
		if option.Name == "-K" || option.Name == "--config" {
			all = append(all, p.withCurlConfigs(parseCurlConfig(p.text(option.Value)))...)
		} else {
			all = append(all, option)
		}
	}
	return all
}

// parseCurlConfig reads the format of curl --config: an option a line, its
// dashes optional, with a value after a space, "=" or ":".
func parseCurlConfig(text string) (options []command.Option) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		separators := " \t"
		if line[0] != '-' {
			line, separators = "--"+line, " \t=:"
		}
		args := []command.Word{{Text: line}}
		if end := strings.IndexAny(line, separators); end >= 0 {
			args = []command.Word{{Text: line[:end]}, {Text: curlConfigValue(strings.TrimLeft(line[end:], separators))}}
		}
		options = append(options, curlOptions.Split(args).Options...)
	}
	return options
}

// curlConfigValue returns a quoted value without its escapes, or a bare one up to the first space.
func curlConfigValue(text string) string {
	if !strings.HasPrefix(text, `"`) {
		if end := strings.IndexAny(text, " \t"); end >= 0 {
			return text[:end]
		}
		return text
	}
	var value []byte
	for i := 1; i < len(text) && text[i] != '"'; i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			i++
			c = text[i]
			if control := strings.IndexByte("tnrv", c); control >= 0 {
				c = "\t\n\r\v"[control]
			}
		}
		value = append(value, c)
	}
	return string(value)
}

// A curlGroup is the URLs and options up to a --next.
type curlGroup struct {
	transfer // what the URLs have in common
	urls     []command.Word
	outputs  []curlOutput // paired with the URLs in order
	dir      command.Word

	defaultScheme, method string
	hasData, dataAsQuery  bool
	fetchesNothing        bool
	redirectsCapped       bool
	noGlobs, remoteNames  bool
}

type curlOutput struct {
	name   command.Word
	remote bool // named after the URL
}

func newCurlGroup(p *plan) *curlGroup {
	g := &curlGroup{transfer: p.newTransfer()}
	g.noRedirects, g.resumeFlag = true, "-C -"
	return g
}

// setRequest applies an option that changes what is asked of the server.
func (g *curlGroup) setRequest(option command.Option) {
	switch value := option.Value; option.Name {
	case "--url":
		g.urls = append(g.urls, value)
	case "--expand-url":
		g.urls = append(g.urls, command.Word{Text: value.Text, Unknown: true, Written: value.String()})
	case "--proto-default":
		g.defaultScheme = value.Text
	case "-g", "--globoff":
		g.noGlobs = true
	case "-I", "--head", "--unix-socket", "--abstract-unix-socket":
		g.fetchesNothing = true
	case "-X", "--request":
		g.method = strings.ToUpper(value.Text)
	case "-G", "--get":
		g.dataAsQuery = true
	case "-d", "--data", "--data-ascii", "--data-binary", "--data-raw", "--data-urlencode", "--expand-data",
		"--json", "--expand-json", "-F", "--form", "--form-string", "-T", "--upload-file":
		g.hasData = true
	case "--url-query", "--request-target":
		g.unprobed = "part of the address is given as data, which is not forwarded"
	case "-x", "--proxy", "--preproxy", "--proxy1.0", "--socks4", "--socks4a", "--socks5", "--socks5-hostname", "--resolve", "--connect-to":
		if value.Text != "" {
			g.unprobed = ownRoute
		}
	case "-H", "--header", "--expand-header":
		g.header(value)
	case "-u", "--user", "--expand-user", "-b", "--cookie", "-n", "--netrc", "--netrc-file", "--netrc-optional", "--oauth2-bearer", "-E", "--cert":
		g.withheld = true
	case "-L", "--location", "--location-trusted", "--follow", "--no-location":
		g.noRedirects = option.Name == "--no-location"
	case "--max-redirs":
		g.redirectsCapped = value.Text == "0"
	case "-r", "--range":
		g.ranges = value.Text
	case "--max-filesize":
		g.maxSize = parseAmount(value.Text)
	case "--compressed":
		g.qualify(forecast.AtMost, "the server may compress it")
	case "-z", "--time-cond", "--etag-compare":
		g.qualify(forecast.AtMost, "it is fetched only if it has changed")
	}
}

// setOutput applies an option that says what becomes of the answer.
func (g *curlGroup) setOutput(option command.Option) {
	switch value := option.Value; option.Name {
	case "-o", "--output":
		g.outputs = append(g.outputs, curlOutput{name: value})
	case "--expand-output":
		g.outputs = append(g.outputs, curlOutput{name: command.Word{Text: value.Text, Unknown: true}})
	case "-O", "--remote-name":
		g.outputs = append(g.outputs, curlOutput{remote: true})
	case "--remote-name-all":
		g.remoteNames = true
	case "--output-dir":
		g.dir = value
	case "--skip-existing":
		g.ifExists = skip
	case "-C", "--continue-at":
		if g.offset = parseAmount(value.Text); value.Text == "-" {
			g.ifExists = resume
		}
	}
}

func (g *curlGroup) addTo(p *plan) {
	if g.fetchesNothing || g.method == "HEAD" {
		return
	}
	g.noRedirects = g.noRedirects || g.redirectsCapped
	sends := g.hasData && !g.dataAsQuery || g.method != "" && g.method != "GET"
	if sends || g.hasData {
		g.unprobed = sendsData
	}
	for i, address := range g.urls {
		output := curlOutput{remote: g.remoteNames}
		if i < len(g.outputs) {
			output = g.outputs[i]
		}
		if sends && !output.remote && !isFile(output.name) && !p.keepsOutput() {
			continue // an upload, or a call to an API
		}
		if list, isList := strings.CutPrefix(address.Text, "@"); isList {
			g.addList(p, command.Word{Text: list, Unknown: !isLiteral(address), Written: address.Written})
			continue
		}
		p.mention(address)
		g.addGlob(p, address, output)
	}
}

// addList adds the URLs of --url @FILE, which are saved under their own names.
func (g *curlGroup) addList(p *plan, name command.Word) {
	for _, address := range p.list(name) {
		g.addOne(p, g.transfer, address, curlOutput{remote: true})
	}
}

func (g *curlGroup) addGlob(p *plan, address command.Word, output curlOutput) {
	t := g.transfer
	if g.noGlobs || !isLiteral(address) {
		g.addOne(p, t, address, output)
		return
	}
	pattern, ok := parseGlob(address.Text, p.room())
	if !ok {
		t.unprobed = "curl cannot read the brackets in the address as a pattern; it may need --globoff"
		g.addOne(p, t, address, output)
		return
	}
	for _, m := range pattern.expand(p.room()) {
		named := output
		named.name.Text = m.fill(output.name.Text)
		g.addOne(p, t, command.Word{Text: m.url}, named)
	}
}

func (g *curlGroup) addOne(p *plan, t transfer, address command.Word, output curlOutput) {
	scheme := "http"
	if strings.HasPrefix(address.Text, "ftp.") {
		scheme = "ftp"
	}
	t.setAddress(address, cmp.Or(g.defaultScheme, scheme))
	if output.remote {
		output.name.Text, _ = t.remoteName()
		output.name.Unknown = address.Unknown
	}
	if isFile(output.name) {
		t.file = p.path(g.dir, output.name)
	} else {
		t.ifExists = fetchAgain
	}
	p.add(t)
}
