package cmdline

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/spelling"
)

// plainWord is what a message may repeat. Anything else may be a misplaced URL with its password.
var plainWord = regexp.MustCompile(`^[\pL\pN_-]+$`)

// line is a command line sorted into its command, flags and arguments.
type line struct {
	path      []string
	command   *cli.Command
	flags     []string
	arguments []string
	help      bool
}

// canonical spells the line in the one order that the library reads fully.
func (l *line) canonical() []string {
	if l.help {
		return append(l.path, "--help")
	}
	return slices.Concat(l.path, l.flags, []string{"--"}, l.arguments)
}

func (l *line) read(args []string) (err error) {
	flagsEnded := false
	for len(args) > 0 && err == nil {
		word := args[0]
		args = args[1:]
		switch {
		case flagsEnded || word == "-" || !strings.HasPrefix(word, "-"):
			err = l.readWord(word)
		case word == "--":
			flagsEnded = true
		default:
			args, err = l.readFlag(word, args)
		}
	}
	if err != nil || l.help {
		return err
	}
	return l.check()
}

func (l *line) readWord(word string) error {
	switch next := l.command.Command(word); {
	case len(l.command.Subcommands) == 0:
		l.arguments = append(l.arguments, word)
	case next != nil:
		l.path, l.command = append(l.path, word), next
	case word == "help":
		l.help = true
	case plainWord.MatchString(word):
		return fmt.Errorf("unknown command `%s`%s", word, spelling.Hint(word, commandNames(l.command)))
	default:
		return l.commandExpected()
	}
	return nil
}

// readFlag takes a flag, and its value from rest if it needs one. It returns what is left of rest.
func (l *line) readFlag(word string, rest []string) ([]string, error) {
	name, hasValue := flagName(word)
	if slices.Contains(cli.HelpFlag.Names(), name) {
		l.help = true
		return rest, nil
	}
	flag := findFlag(l.command, name)
	if flag == nil {
		return nil, l.unknownFlag(name)
	}
	if valued, ok := flag.(cli.DocGenerationFlag); ok && valued.TakesValue() && !hasValue {
		if len(rest) == 0 || strings.HasPrefix(rest[0], "--") {
			return nil, fmt.Errorf("--%s needs a value", name)
		}
		word, rest = word+"="+rest[0], rest[1:]
	}
	l.flags = append(l.flags, word)
	return rest, nil
}

// check runs once the command is known, which it may not have been when a flag was read.
func (l *line) check() error {
	if len(l.command.Subcommands) > 0 {
		if len(l.path) == 1 && (slices.Contains(l.flags, "--version") || slices.Contains(l.flags, "-v")) {
			return nil
		}
		return l.commandExpected()
	}
	for _, word := range l.flags {
		if name, _ := flagName(word); findFlag(l.command, name) == nil {
			return l.unknownFlag(name)
		}
	}
	return checkArguments(l.command.ArgsUsage, len(l.arguments))
}

func checkArguments(usage string, given int) error {
	names := strings.Fields(usage)
	switch {
	case given < len(names) && !strings.HasPrefix(names[given], "["):
		return fmt.Errorf("missing %s", strings.TrimSuffix(names[given], "…"))
	case given <= len(names) || strings.Contains(usage, "…"):
		return nil
	case usage == "":
		return errors.New("takes no arguments")
	}
	return fmt.Errorf("too many arguments: it takes %s", usage)
}

func (l *line) commandExpected() error {
	return fmt.Errorf("expected a command: %s", strings.Join(commandNames(l.command), ", "))
}

func (l *line) unknownFlag(name string) error {
	if !plainWord.MatchString(name) {
		return errors.New("malformed flag: write --name VALUE or --name=VALUE")
	}
	var known []string
	for _, flag := range l.command.Flags {
		known = append(known, "--"+flag.Names()[0])
	}
	return fmt.Errorf("unknown flag `--%s`%s", name, spelling.Hint("--"+name, known))
}

func flagName(word string) (name string, hasValue bool) {
	name, _, hasValue = strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	return name, hasValue
}

// findFlag looks in the command and then below it, as a flag may precede its command.
func findFlag(command *cli.Command, name string) cli.Flag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	for _, below := range command.Subcommands {
		if flag := findFlag(below, name); flag != nil {
			return flag
		}
	}
	return nil
}

func commandNames(command *cli.Command) (names []string) {
	for _, below := range command.Subcommands {
		names = append(names, below.Name)
	}
	return names
}
