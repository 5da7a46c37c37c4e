package url

import (
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// wget reads -nc, -nv and the like as -n with a value.
var wgetOptions = command.Options{
	Interspersed: true, Abbreviated: true,
	Valued: `-a -A -B -D -e -i -I -l -n -o -O -P -Q -R -t -T -U -w -X -Y
	--accept --accept-regex --append-output --base --bind-address --body-data --body-file --ca-certificate
	--ca-directory --certificate --certificate-type --ciphers --compression --config --connect-timeout
	--crl-file --cut-dirs --default-page --directory-prefix --dns-timeout --domains --exclude-directories
	--exclude-domains --execute --follow-tags --ftp-password --ftp-user --header --hsts-file --http-password
	--http-user --ignore-tags --include-directories --input-file --input-metalink --level --limit-rate
	--load-cookies --local-encoding --max-redirect --method --output-document --output-file --password
	--pinnedpubkey --post-data --post-file --prefer-family --private-key --private-key-type --progress
	--proxy-password --proxy-user --quota --read-timeout --referer --regex-type --reject --reject-regex
	--rejected-log --remote-encoding --report-speed --retry-on-http-error --save-cookies --secure-protocol
	--start-pos --timeout --tries --use-askpass --user --user-agent --wait --waitretry --warc-dedup
	--warc-file --warc-header --warc-max-size --warc-tempdir`,
	Optional: `--backups --content-disposition --continue --force-directories --force-html --help --mirror --no-clobber
	--page-requisites --proxy --recursive --restrict-file-names --spider --timestamping --trust-server-names --version`,
}

func readWget(p *plan) {
	args := wgetOptions.Split(p.inv.Args)
	args.Options = slices.DeleteFunc(append(p.wgetCommands(args), args.Options...), func(o command.Option) bool {
		return o.Value.Text == "off"
	})
	t, fetches := wgetTransfer(p, args)
	if !fetches {
		return
	}
	add := func(addresses []command.Word) {
		for _, address := range addresses {
			one := t
			one.setAddress(address, "http")
			one.file = wgetFile(p, args, &one)
			p.add(one)
		}
	}
	for _, address := range args.Operands {
		p.mention(address)
	}
	add(args.Operands)

	list, listed := args.Value("-i", "--input-file", "--input-metalink")
	switch {
	case !listed:
	case args.Has("-F", "--force-html", "--input-metalink"):
		p.mention(list)
		p.gap("the addresses are those that a document links to")
	default:
		add(p.list(list))
	}
}

// wgetCommands returns the options that --config and --execute give as wgetrc commands.
func (p *plan) wgetCommands(args command.Parsed) (options []command.Option) {
	if file, ok := args.Value("--config"); ok {
		options = parseWgetrc(p.text(file))
	}
	for _, line := range args.Values("-e", "--execute") {
		for _, option := range parseWgetrc(line.Text) {
			option.Value.Unknown, option.Value.Written = !isLiteral(line), "a variable"
			options = append(options, option)
		}
	}
	return options
}

// parseWgetrc returns the commands that bear on a size, as options. In a
// command's name, case, dashes and underscores do not count.
func parseWgetrc(text string) (options []command.Option) {
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, "=")
		name = strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(strings.TrimSpace(name)))
		switch name {
		case "continue", "header", "method", "mirror", "recursive", "spider", "timestamping", "user":
			name = "--" + name
		case "input":
			name = "--input-file"
		case "dirprefix":
			name = "--directory-prefix"
		case "outputdocument":
			name = "--output-document"
		case "pagerequisites":
			name = "--page-requisites"
		case "postdata", "postfile", "bodydata", "bodyfile":
			name = "--post-data"
		case "httpproxy", "httpsproxy":
			name = wgetProxy
		default:
			continue
		}
		options = append(options, command.Option{Name: name, Value: command.Word{Text: strings.TrimSpace(value)}})
	}
	return options
}

// wgetProxy stands for the proxy commands, which have no option.
const wgetProxy = "http_proxy"

// wgetTransfer returns what the invocation's transfers have in common, and
// whether they are downloads at all.
func wgetTransfer(p *plan, args command.Parsed) (t transfer, fetches bool) {
	method, _ := args.Value("--method")
	recursive := args.Has("-r", "--recursive", "-m", "--mirror", "-p", "--page-requisites")
	if args.Has("-h", "--help", "-V", "--version") || args.Has("--spider") && !recursive || strings.EqualFold(method.Text, "HEAD") {
		return t, false
	}
	t = p.newTransfer()
	t.resumeFlag = "-c"
	if args.Has(wgetProxy) {
		t.unprobed = ownRoute
	}
	if args.Has("--post-data", "--post-file", "--body-data", "--body-file") || method.Text != "" && !strings.EqualFold(method.Text, "GET") {
		if output, named := args.Value("-O", "--output-document"); named && !isFile(output) && !p.keepsOutput() {
			return t, false // an upload, or a call to an API
		}
		t.unprobed = sendsData
	}
	t.withheld = args.Has("--user", "--http-user", "--load-cookies", "--certificate")
	for _, line := range args.Values("--header") {
		t.header(line)
	}
	redirects, _ := args.Value("--max-redirect")
	start, _ := args.Value("--start-pos")
	t.noRedirects, t.offset = redirects.Text == "0", parseAmount(start.Text)
	if compression, ok := args.Value("--compression"); ok && compression.Text != "none" {
		t.qualify(forecast.AtMost, "the server may compress it")
	}
	if recursive {
		t.qualify(forecast.AtLeast, "only the first page is counted, not what it links to")
	} else {
		t.ifExists = wgetPolicy(args)
	}
	return t, true
}

func wgetPolicy(args command.Parsed) policy {
	output, named := args.Value("-O", "--output-document")
	switch {
	case named && !isFile(output):
		return fetchAgain
	case args.Has("--no-clobber") || slices.ContainsFunc(args.Values("-n"), func(w command.Word) bool { return strings.Contains(w.Text, "c") }):
		return skip
	case args.Has("-c", "--continue"):
		return resume
	case args.Has("-N", "--timestamping") && !named:
		return skipUnlessNewer
	}
	return fetchAgain
}

// wgetFile returns where a transfer is saved, or "" if that is not known.
func wgetFile(p *plan, args command.Parsed, t *transfer) string {
	if output, named := args.Value("-O", "--output-document"); named {
		return p.path(output)
	}
	if args.Has("-x", "--force-directories", "--content-disposition", "--trust-server-names") {
		return ""
	}
	name := t.decodedName()
	if _, query := t.remoteName(); query != "" {
		name += "?" + query
	}
	dir, _ := args.Value("-P", "--directory-prefix")
	return p.path(dir, command.Word{Text: name, Unknown: t.address.Unknown})
}
