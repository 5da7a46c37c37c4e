package npm

import (
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
)

// A dialect is a client's command line. Each field is a list of words.
type dialect struct {
	// The subcommands for each action.
	install, reinstall, update, run, create string
	// valued options take a value; switches would pass for a cluster of letters.
	valued, switches string
	// synonyms give options npm's names, as "own>npm's" or "own>npm's=value".
	synonyms string
}

func dialectOf(c client) *dialect {
	switch c {
	case npm:
		return &npmDialect
	case pnpm:
		return &pnpmDialect
	case bun:
		return &bunDialect
	default:
		return &yarnDialect
	}
}

func (d *dialect) action(subcommand string) action {
	for a, names := range [...]string{install: d.install, reinstall: d.reinstall, update: d.update, run: d.run, create: d.create} {
		if slices.Contains(strings.Fields(names), subcommand) {
			return action(a)
		}
	}
	return nothing
}

func (d *dialect) translate(option command.Option) command.Option {
	for synonym := range strings.FieldsSeq(d.synonyms + " " + commonSynonyms) {
		own, standard, _ := strings.Cut(synonym, ">")
		if own != option.Name {
			continue
		}
		name, value, implied := strings.Cut(standard, "=")
		if !implied {
			return command.Option{Name: name, Value: option.Value}
		} else if option.Value.Text != "false" {
			return command.Option{Name: name, Value: command.Word{Text: value}}
		}
	}
	return option
}

const commonSynonyms = `-g>--global -h>--help -v>--version --lockfile-only>--package-lock-only
	--production>--omit=dev --prod>--omit=dev --no-optional>--omit=optional`

var npmDialect = dialect{
	install:   "install i add in ins inst insta instal isnt isnta isntal isntall install-test it",
	reinstall: "ci clean-install ic install-clean isntall-clean install-ci-test cit sit clean-install-test",
	update:    "update up upgrade udpate u",
	run:       "exec x",
	create:    "init create innit",
	valued: `-C -L -c -m -w --_auth --access --allow-directory --allow-file --allow-git --allow-remote --allow-scripts
		--also --audit-level --auth-type --before --ca --cache --cache-max --cache-min --cafile --call --cert --cidr
		--cpu --depth --diff --diff-dst-prefix --diff-src-prefix --diff-unified --editor --enjoy-by
		--expect-result-count --expires --fetch-retries --fetch-retry-factor --fetch-retry-maxtimeout
		--fetch-retry-mintimeout --fetch-timeout --git --globalconfig --heading --https-proxy --include
		--init-author-email --init-author-name --init-author-url --init-license --init-module --init-type
		--init-version --install-strategy --key --libc --local-address --location --lockfile-version --loglevel
		--logs-dir --logs-max --maxsockets --message --min-release-age --min-release-age-exclude --name --node-gyp
		--node-options --noproxy --omit --only --orgs --orgs-permission --os --otp --pack-destination --package
		--packages --packages-and-scopes-permission --password --prefix --preid --provenance-file --proxy --reg
		--registry --replace-registry-host --save-prefix --sbom-format --sbom-type --scope --scopes --script-shell
		--searchexclude --searchlimit --searchopts --searchstaleness --shell --tag --tag-version-prefix
		--token-description --umask --user-agent --userconfig --viewer --which --workspace`,
	switches: "-ws -iwr",
	synonyms: `-C>--prefix -w>--workspace -ws>--workspaces --ws>--workspaces -iwr>--include-workspace-root
		--reg>--registry -L>--location --usage>--help -H>--help -?>--help --no>--no-install --no-yes>--no-install
		--no-package-lock>--package-lock=false`,
}

var pnpmDialect = dialect{
	install: "install i add install-test it fetch", reinstall: "ci", update: "update up upgrade", run: "dlx", create: "create",
	valued: `-C -F --allow-build --cache-dir --changed-files-ignore-pattern --child-concurrency --cpu --depth --dir
		--fetch-retries --fetch-timeout --filter --filter-prod --global-bin-dir --global-dir --hoist-pattern
		--https-proxy --libc --lockfile-dir --loglevel --modules-dir --network-concurrency --node-linker --os
		--package --package-import-method --prefix --proxy --public-hoist-pattern --registry --reporter
		--resolution-mode --save-catalog-name --save-prefix --store-dir --test-pattern --userconfig
		--virtual-store-dir --workspace-concurrency`,
	synonyms: `-C>--prefix --dir>--prefix -F>--workspace --filter>--workspace --filter-prod>--workspace -P>--omit=dev
		-w>--workspace=. --workspace-root>--workspace=. --workspace>--no-install -L>--latest -r>--recursive
		--no-lockfile>--package-lock=false`,
}

var yarnDialect = dialect{
	install: "install add", update: "upgrade up", run: "dlx", create: "create",
	valued: `--cache-folder --cwd --global-folder --https-proxy --link-folder --mode --modules-folder --mutex
		--network-concurrency --network-timeout --otp --package --pattern --preferred-cache-folder --prefix --proxy
		--registry --scope --use-yarnrc`,
	synonyms: `--cwd>--prefix --prefix>--bin-folder -L>--latest --ignore-optional>--omit=optional
		--no-lockfile>--package-lock=false`,
}

var bunDialect = dialect{
	install: "install i add a ci", update: "update", run: "x", create: "create c",
	valued: `-F --backend --ca --cache-dir --cafile --concurrent-scripts --cpu --cwd --filter --linker
		--minimum-release-age --network-concurrency --omit --os --package --registry`,
	synonyms: `--cwd>--prefix -F>--workspace --filter>--workspace -p>--omit=dev`,
}
