package main

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/config"
)

// describe returns the text of a command's --help.
func describe(text string, examples ...string) string {
	return text + "\n\nExample:\n  " + strings.Join(examples, "\n  ")
}

func globalFlags() []cli.Flag {
	flags := []cli.Flag{&cli.StringFlag{Name: "config", Usage: "read the configuration from `PATH`", TakesFile: true}}
	for _, setting := range config.Settings {
		flags = append(flags, &cli.StringFlag{
			Name:  setting.Flag(),
			Usage: fmt.Sprintf("%s [$%s]", setting.Usage, setting.Variable()),
			Action: func(c *cli.Context, value string) error {
				if err := setting.Check(value); err != nil {
					return cmdline.Misuse(c, "--%s %v", setting.Flag(), err)
				}
				return nil
			},
		})
	}
	return append(flags, &cli.GenericFlag{
		Name:  "param",
		Usage: "give a filter's parameter as `NAME=VALUE`; may be repeated [$" + config.ParamPrefix + "NAME]",
		Value: config.Assignments{},
	})
}

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// countFlag is a positive number. It reads as zero when absent, which leaves the choice to the runtime.
func countFlag(name, usage, defaultText string) cli.Flag {
	return &cli.IntFlag{Name: name, Usage: usage, DefaultText: defaultText, Action: func(c *cli.Context, n int) error {
		if n < 1 {
			return cmdline.Misuse(c, "--%s must be at least 1", name)
		}
		return nil
	}}
}

// repeated gathers a flag's values. The library's own list would split them at commas, which a path or a subject can hold.
type repeated []string

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func (*repeated) String() string { return "" }

func repeatedFlag(name, usage string) *cli.GenericFlag {
	return &cli.GenericFlag{Name: name, Usage: usage + "; may be repeated", Value: &repeated{}}
}

// repeatedValues gives none if the command lacks the flag.
func repeatedValues(c *cli.Context, name string) []string {
	if values, ok := c.Generic(name).(*repeated); ok {
		return *values
	}
	return nil
}

func listenFlag() cli.Flag {
	return addressFlag("listen", "listen on `ADDR`; port 0 picks a free one", "127.0.0.1:8080")
}

func addressFlag(name, usage, value string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Value: value, Action: func(c *cli.Context, address string) error {
		_, port, _ := net.SplitHostPort(address) // A malformed address has no port.
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return cmdline.Misuse(c, "--%s must be HOST:PORT, such as 127.0.0.1:8080", name)
		}
		return nil
	}}
}
