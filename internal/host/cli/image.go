package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"satchel/internal/cmdline"
	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/tool"
)

var imageExamples = map[string]string{
	"info": `  satchel image info photo.jpg
  satchel image info holiday/ --json`,
	"resize": `  satchel image resize photo.jpg --width 800
  satchel image resize *.png --width 512 --height 512 --fit cover --output-dir avatars`,
	"crop": `  satchel image crop photo.jpg --aspect 16:9
  satchel image crop photo.jpg --box 100,50,900,650
  satchel image crop scan.png --trim`,
	"rotate": `  satchel image rotate photo.jpg --angle -90
  satchel image rotate selfie.jpg --flip horizontal`,
	"convert": `  satchel image convert IMG_0001.HEIC --format jpeg
  satchel image convert logo.png --format jpeg --flatten --background '#f5f5f5'`,
	"optimize": `  satchel image optimize photo.jpg --max-bytes 1MB --allow-downscale
  satchel image optimize photo.jpg --strip-location -o photo.jpg --overwrite --confirm`,
}

func imageCommand() *cobra.Command {
	cmd := cmdline.Group("image", "Inspect, resize, crop, rotate, convert and optimize pictures", `  satchel image info photo.jpg
  satchel image resize photo.jpg --width 800
  satchel image convert *.png --format webp`)
	for _, t := range host.Describe(ability.Images) {
		cmd.AddCommand(imageToolCommand(t))
	}
	return cmd
}

// imageToolCommand mirrors a tool: its files are the words, its other arguments the flags.
func imageToolCommand(t *tool.Tool) *cobra.Command {
	verb := strings.TrimPrefix(t.Name, "image_")
	cmd := &cobra.Command{Use: verb + " FILE...", Short: t.Summary(), Example: imageExamples[verb]}
	cmd.Args = func(_ *cobra.Command, files []string) error {
		if len(files) == 0 {
			return fmt.Errorf("%s needs a file, or a folder of them", verb)
		}
		return nil
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName { return pflag.NormalizedName(flagName(name)) })
	for _, p := range t.Params {
		if p.Name != "path" && p.Name != "paths" {
			addFlag(cmd, p)
		}
	}
	asJSON := cmd.Flags().Bool("json", false, "Print the JSON that an agent gets.")
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, files []string) error {
		call := tool.Call{Args: imageArgs(t, cmd.Flags(), files)}
		progress, erase := progressLine(verb)
		call.Progress = progress
		result := runTool(cmd, t.Name, call)
		erase()
		if *asJSON {
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result.JSON)
		} else if err := newImagePrinter(cmd, t).print(result, call.Args["paths"] != nil); err != nil {
			return err
		}
		return statusOf(result)
	})
	return cmd
}

func flagName(param string) string { return strings.ReplaceAll(param, "_", "-") }

// addFlag leaves all but a switch as text, for the tool to judge.
func addFlag(cmd *cobra.Command, p tool.Param) {
	name, short := flagName(p.Name), ""
	if p.Name == "output_path" {
		short = "o"
	}
	if p.Type == tool.Boolean {
		on, _ := strconv.ParseBool(p.Default)
		cmd.Flags().Bool(name, on, p.Help)
		return
	}
	cmd.Flags().VarP(&textFlag{param: p, text: p.Default}, name, short, p.Help)
	if p.Required {
		_ = cmd.MarkFlagRequired(name)
	}
	if !p.IsPath {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(p.Enum, cobra.ShellCompDirectiveNoFileComp))
	}
}

type textFlag struct {
	param tool.Param
	text  string
}

func (f *textFlag) String() string        { return f.text }
func (f *textFlag) Set(text string) error { f.text = text; return nil }

// Type is the placeholder in help.
func (f *textFlag) Type() string {
	switch p := f.param; {
	case p.IsPath:
		return "PATH"
	case p.Type == tool.Array:
		return "N,N,..."
	case p.Type != tool.String:
		return "N"
	default:
		return "TEXT"
	}
}

func imageArgs(t *tool.Tool, flags *pflag.FlagSet, files []string) tool.Args {
	args := tool.Args{}
	flags.Visit(func(flag *pflag.Flag) {
		if p, ok := t.Params.Find(flag.Name); ok {
			tool.Set(args, p.Name, flag.Value.String())
		}
	})
	info, err := os.Stat(files[0])
	if len(files) > 1 || err == nil && info.IsDir() || err != nil && strings.ContainsAny(files[0], "*?") {
		tool.Set(args, "paths", files)
	} else {
		tool.Set(args, "path", files[0])
	}
	return args
}

// progressLine shows how far a call has come, if standard error is a terminal.
func progressLine(verb string) (update func(done, total int), erase func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	const width = 24
	shown := 0
	show := func(line string) {
		fmt.Fprintf(os.Stderr, "\r%-*s\r", shown, line)
		shown = len(line)
	}
	show(verb + "...")
	return func(done, total int) {
		show(fmt.Sprintf("%s [%-*s] %d/%d", verb, width, strings.Repeat("#", width*done/total), done, total))
	}, func() { show("") }
}
