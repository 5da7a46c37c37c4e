package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"satchel/internal/cmdline"
	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/puppal/web"
	"satchel/internal/tool"
)

func accountCommands() []*cobra.Command {
	return []*cobra.Command{
		nodeCommand(resetPassword, &cobra.Command{
			Use: "password USERNAME", Short: "Give a member a new password", Args: cobra.ExactArgs(1),
			Long: "Give a member a new password, and sign them out everywhere.\nThe password is asked for, or read from standard input.",
		}),
		nodeCommand(listMembers, &cobra.Command{Use: "members", Short: "List who can sign in", Args: cobra.NoArgs}),
		householdCommands(),
		tokenCommands(),
	}
}

// nodeCommand makes cmd do its work on the installation that its flags name.
func nodeCommand(work func(*cobra.Command, *server.Node, []string) error, cmd *cobra.Command) *cobra.Command {
	storage := storageFlags(cmd)
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, args []string) error {
		return withNode(cmd, storage(), func(node *server.Node) error { return work(cmd, node, args) })
	})
	return cmd
}

func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = cmdline.Printable(row[i])
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func resetPassword(cmd *cobra.Command, node *server.Node, args []string) error {
	password, err := readNewPassword(cmd)
	if err != nil {
		return err
	}
	if err = node.Accounts.SetPassword(cmd.Context(), args[0], password); puppal.KindOf(err) == puppal.NotFound {
		return tool.Problemf("nobody signs in as %q", args[0]).Fixf("run `puppal members` to see who does")
	} else if err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "The password is changed. Sign in again on each phone, and turn its notifications back on.")
	}
	return err
}

// readNewPassword takes no argument or variable, which other users of the machine could see.
func readNewPassword(cmd *cobra.Command) (string, error) {
	in, isFile := cmd.InOrStdin().(*os.File)
	if !isFile || !term.IsTerminal(int(in.Fd())) {
		line, err := bufio.NewReader(io.LimitReader(cmd.InOrStdin(), 8*account.MaxPassword)).ReadString('\n')
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), "\r\n"), err
	}
	var typed [2]string
	for i, prompt := range []string{"New password: ", "Once more: "} {
		fmt.Fprint(cmd.ErrOrStderr(), prompt)
		line, err := term.ReadPassword(int(in.Fd()))
		if fmt.Fprintln(cmd.ErrOrStderr()); err != nil {
			return "", err
		}
		typed[i] = string(line)
	}
	if typed[0] != typed[1] {
		return "", tool.Problemf("the two passwords differ, so nothing was changed").Fixf("run the command again")
	}
	return typed[0], nil
}

func listMembers(cmd *cobra.Command, node *server.Node, _ []string) error {
	households, err := node.Store.Households(cmd.Context())
	if err != nil {
		return err
	}
	rows := [][]string{{"USERNAME", "NAME", "ROLE", "HOUSEHOLD"}}
	for _, h := range households {
		users, err := node.Home(h.Household).Users(cmd.Context())
		if err != nil {
			return err
		}
		for _, user := range users {
			rows = append(rows, []string{user.Login, user.Name, map[bool]string{true: "admin", false: "member"}[user.Admin], h.Household})
		}
	}
	return printTable(cmd.OutOrStdout(), rows)
}

func householdCommands() *cobra.Command {
	var language, address string
	setUpLink := func(cmd *cobra.Command, node *server.Node, household string) (string, error) {
		token, err := node.Accounts.SetUpToken(cmd.Context(), household)
		if token == "" {
			return "", err
		}
		config, err := server.ReadConfig(fromEnvironment)
		if address == "" && config.PublicURL == "" {
			cmd.PrintErrln("The link opens only on this computer. For another, give --public-url.")
		}
		return strings.TrimSuffix(cmp.Or(address, config.PublicURL, localURL(config.Listen)), "/") + web.SetUpPath(token), err
	}
	add := nodeCommand(func(cmd *cobra.Command, node *server.Node, args []string) error {
		home, err := node.AddHousehold(cmd.Context(), puppal.Household{Name: args[0], Language: lang.Language(language)})
		if err != nil {
			return err
		}
		link, err := setUpLink(cmd, node, home.HouseholdID)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Added the household %s. Its first member opens this link, once, within a week:\n", home.HouseholdID)
		_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
		return err
	}, &cobra.Command{Use: "add NAME", Short: "Add a household, and print its set-up link", Args: cobra.ExactArgs(1)})
	add.Flags().StringVar(&language, "language", "en", "`en` or zh")

	list := nodeCommand(func(cmd *cobra.Command, node *server.Node, _ []string) error {
		households, err := node.Store.Households(cmd.Context())
		rows := [][]string{{"ID", "NAME", "MEMBERS", "SET-UP LINK"}}
		for _, h := range households {
			users, errUsers := node.Home(h.Household).Users(cmd.Context())
			link, errLink := setUpLink(cmd, node, h.Household)
			err = cmp.Or(err, errUsers, errLink)
			rows = append(rows, []string{h.Household, cmp.Or(h.Record.Name, "-"), fmt.Sprint(len(users)), cmp.Or(link, "-")})
		}
		if err != nil {
			return err
		}
		return printTable(cmd.OutOrStdout(), rows)
	}, &cobra.Command{Use: "list", Short: "List the households, with a new set-up link for each that has no member", Args: cobra.NoArgs})

	for _, cmd := range []*cobra.Command{add, list} {
		cmd.Flags().StringVar(&address, "public-url", "", "the `URL` at which PupPal is served, to begin the link (PUPPAL_PUBLIC_URL)")
	}
	return cmdline.Group("household", "Share this PupPal with other households", `  puppal household add "Next door"`, add, list)
}

// tokenIDLength is how much of a token's digest names it.
const tokenIDLength = 12

func tokenCommands() *cobra.Command {
	var household string
	// withTokens gives a command the household's tokens.
	withTokens := func(cmd *cobra.Command, work func(*server.Node, []puppal.Credential, []string) error) {
		cmd.Flags().StringVar(&household, "household", puppal.HomeID, "the household's `ID`")
		nodeCommand(func(cmd *cobra.Command, node *server.Node, args []string) error {
			if _, err := node.Home(household).Household(cmd.Context()); errors.Is(err, store.ErrNotFound) {
				return tool.Problemf("there is no household %q", household).Fixf("run `puppal household list` to see their IDs")
			}
			tokens, err := node.Home(household).Credentials(cmd.Context(), puppal.APIToken)
			if err != nil {
				return err
			}
			return work(node, tokens, args)
		}, cmd)
	}
	create := &cobra.Command{Use: "create NAME", Short: "Print a new token, which is never shown again", Args: cobra.ExactArgs(1)}
	withTokens(create, func(node *server.Node, _ []puppal.Credential, args []string) error {
		token, err := node.Accounts.IssueAPIToken(create.Context(), household, args[0])
		if err == nil {
			_, err = fmt.Fprintln(create.OutOrStdout(), token)
		}
		return err
	})
	list := &cobra.Command{Use: "list", Short: "List the tokens", Args: cobra.NoArgs}
	withTokens(list, func(_ *server.Node, tokens []puppal.Credential, _ []string) error {
		rows := [][]string{{"ID", "NAME", "CREATED"}}
		for _, token := range tokens {
			rows = append(rows, []string{token.Digest[:tokenIDLength], token.Name, token.CreatedAt.Local().Format(time.DateOnly)})
		}
		return printTable(list.OutOrStdout(), rows)
	})
	revoke := &cobra.Command{Use: "revoke NAME|ID", Short: "End a token", Args: cobra.ExactArgs(1)}
	withTokens(revoke, func(node *server.Node, tokens []puppal.Credential, args []string) error {
		typed := strings.TrimSpace(args[0])
		tokens = slices.DeleteFunc(tokens, func(c puppal.Credential) bool {
			return !strings.EqualFold(c.Name, typed) && !strings.EqualFold(c.Digest[:tokenIDLength], typed)
		})
		if len(tokens) != 1 {
			return tool.Problemf("%d tokens have that name or ID", len(tokens)).Fixf("run `puppal token list`, and give one token's ID")
		}
		return node.Accounts.Revoke(revoke.Context(), household, tokens[0].Digest)
	})
	return cmdline.Group("token", "Make and revoke tokens for the API", "  puppal token create my-script", create, list, revoke)
}
