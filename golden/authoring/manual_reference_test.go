package authoring_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	listedCommands = regexp.MustCompile(`(?s)\nCOMMANDS:\n(.*?)\n\n`)
	listedCommand  = regexp.MustCompile(`(?m)^   ([a-z-]+)`)
	listedFlag     = regexp.MustCompile(`(?m)^   (--[a-z-]+)`)
	makeTarget     = regexp.MustCompile(`(?m)^([a-z][a-z-]*):`)
)

func groups(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// help returns the subcommands and the flags that a command lists.
func help(t *testing.T, words ...string) (commands, flags []string) {
	t.Helper()
	out, err := exec.Command(harness.Binary(t), slices.Concat(words, []string{"--help"})...).Output()
	if err != nil {
		t.Fatalf("cindex %v --help: %v", words, err)
	}
	_, options, _ := strings.Cut(string(out), "OPTIONS:\n")
	return groups(listedCommand, strings.Join(groups(listedCommands, string(out)), "")), groups(listedFlag, options)
}

func hasWord(text, word string) bool {
	return regexp.MustCompile(regexp.QuoteMeta(word) + `[^a-z-]`).MatchString(text)
}

// TestReferenceCoversHelp wants each flag on a line of synopsis of its own command.
func TestReferenceCoversHelp(t *testing.T) {
	t.Parallel()
	reference := readPage(t, "docs/commands.md")
	commands, global := help(t)
	if len(commands) == 0 || len(global) == 0 {
		t.Fatalf("--help lists the commands %v and the flags %v", commands, global)
	}
	for _, flag := range global {
		if !hasWord(reference+readPage(t, "docs/configuration.md"), flag) {
			t.Errorf("the reference lacks %s", flag)
		}
	}
	for len(commands) > 0 {
		command := commands[0]
		subcommands, flags := help(t, strings.Fields(command)...)
		commands = commands[1:]
		for _, subcommand := range subcommands {
			commands = append(commands, command+" "+subcommand)
		}
		synopsis := strings.Join(regexp.MustCompile(`(?m)^cindex `+command+`\b.*\n`).FindAllString(reference, -1), "")
		if synopsis == "" {
			t.Errorf("docs/commands.md has no synopsis of cindex %s", command)
		}
		for _, flag := range flags {
			if !slices.Contains(global, flag) && !hasWord(synopsis, flag) {
				t.Errorf("the synopsis of cindex %s in docs/commands.md lacks %s", command, flag)
			}
		}
	}
}

func TestContributingListsEveryMakeTarget(t *testing.T) {
	t.Parallel()
	page := readPage(t, "CONTRIBUTING.md")
	for _, target := range groups(makeTarget, readPage(t, "Makefile")) {
		if !hasWord(page, "`make "+target) {
			t.Errorf("CONTRIBUTING.md lacks make %s", target)
		}
	}
}
