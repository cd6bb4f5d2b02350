// Each tool's description is what a configuration library gives.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/alecthomas/kingpin/v2"
	"github.com/alecthomas/kong"
	"github.com/caarlos0/env/v11"
	"github.com/ilyakaznacheev/cleanenv"
	"github.com/jinzhu/configor"
	"github.com/kelseyhightower/envconfig"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/oklog/run"
	"github.com/peterbourgon/ff/v3"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/spf13/viper"
	"github.com/urfave/cli/v3"
	"gopkg.in/yaml.v3"
)

var s = server.NewMCPServer("start-up", "1.0.0")

func say(name string, values ...any) {
	s.AddTool(mcp.NewTool(name, mcp.WithDescription(fmt.Sprintln(values...))), nil)
}

type settings struct {
	MaxRows int           `split_words:"true" env:"APP_MAX_ROWS" mapstructure:"max-rows" yaml:"rows"`
	Pause   time.Duration `default:"2s" env:"PAUSE" envDefault:"3s"`
	Groups  []string      `default:"a,b" env:"GROUPS_ON" envDefault:"c"`
	Store   struct {
		Kind string `default:"disk" env:"KIND" envDefault:"memory"`
	} `embed:"" envPrefix:"STORE_"`
}

func configure(command *cobra.Command) {
	os.Setenv("APP_MAX_ROWS", "7")
	var a, b, c, d settings
	envconfig.MustProcess("app", &a)
	say("envconfig", a.MaxRows, a.Pause, a.Groups, a.Store.Kind)
	say("env", env.Parse(&b), b.MaxRows, b.Pause, b.Groups, b.Store.Kind)

	var e, f struct {
		Rows  int `env:"APP_MAX_ROWS" default:"1" env-default:"1"`
		Store struct {
			Kind string `default:"disk,tape" env-default:"memory"`
		}
	}
	say("configor", configor.Load(&e), e.Rows, e.Store.Kind)
	say("cleanenv", cleanenv.ReadEnv(&f), f.Rows, f.Store.Kind)

	viper.SetEnvPrefix("app")
	viper.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	viper.AutomaticEnv()
	viper.SetDefault("store.kind", "tape")
	viper.BindPFlags(command.Flags())
	_, isMissing := viper.ReadInConfig().(viper.ConfigFileNotFoundError)
	var missing viper.ConfigFileNotFoundError
	say("viper", viper.Unmarshal(&c), c.MaxRows, c.Groups, c.Store.Kind, viper.IsSet("groups"), viper.GetString("max-rows"), isMissing, errors.As(viper.ReadInConfig(), &missing))

	say("yaml", yaml.Unmarshal([]byte("rows: 4\ngroups: [x, y]\nstore:\n  kind: >\n    folded\n    text\n"), &d), d.MaxRows, d.Groups, d.Store.Kind)

	set := flag.NewFlagSet("inner", flag.ContinueOnError)
	quiet, depth := set.Bool("quiet", false, ""), set.Int("depth", 1, "")
	say("flag", set.Parse([]string{"-quiet", "--depth=3", "rest", "-x"}), *quiet, *depth, set.Args())

	set = flag.NewFlagSet("filled", flag.ContinueOnError)
	depth = set.Int("max-rows", 1, "")
	say("ff", ff.Parse(set, nil, ff.WithEnvVarPrefix("APP")), lo.ToAnySlice(lo.Map([]int{*depth}, func(n, _ int) int { return n + 1 })))

	type layer struct {
		Name  string `toml:"name,omitempty"`
		Size  int    `toml:"size,omitempty"`
		Depth int    `toml:"depth,omitzero"`
		Loud  bool
		Tags  []string
		Inner struct {
			Kept string `toml:",omitempty"`
			Lost string
		}
	}
	base := layer{"base", 1, 2, true, []string{"t"}, struct {
		Kept string `toml:",omitempty"`
		Lost string
	}{"kept", "lost"}}
	var buffer bytes.Buffer
	toml.NewEncoder(&buffer).Encode(layer{})
	toml.NewDecoder(&buffer).Decode(&base)
	say("toml", base.Name, base.Size, base.Depth, base.Loud, base.Tags, base.Inner.Kept, base.Inner.Lost)

	(&cli.Command{
		Flags: []cli.Flag{&cli.IntFlag{Name: "rows", Sources: cli.EnvVars("APP_MAX_ROWS")}, &cli.StringFlag{Name: "tone", Value: "dry"}},
		Commands: []*cli.Command{{Name: "go", Action: func(_ context.Context, c *cli.Command) error {
			say("urfave", c.Int("rows"), c.String("tone"), c.IsSet("tone"), c.Args().First())
			return nil
		}}},
	}).Run(context.Background(), []string{"app", "go", "far"})

	app := kingpin.New("app", "")
	rows, groups := app.Flag("rows", "").Envar("APP_MAX_ROWS").Default("1").Int(), app.Flag("group", "").Default("a", "b").Strings()
	chosen := app.Command("serve", "").Default().FullCommand()
	say("kingpin", kingpin.MustParse(app.Parse(nil)) == chosen, *rows, *groups)

	var grammar struct {
		Rows  int      `env:"APP_MAX_ROWS"`
		Stdio settings `cmd:""`
	}
	say("kong", kong.Parse(&grammar).Command(), grammar.Rows, grammar.Stdio.Pause, grammar.Stdio.Groups, grammar.Stdio.Store.Kind)
}

func main() {
	root := &cobra.Command{Use: "app", PersistentPreRun: func(command *cobra.Command, _ []string) { configure(command) }}
	root.PersistentFlags().StringSlice("groups", []string{"d"}, "")
	root.PersistentFlags().IntP("max-rows", "m", 1, "")
	root.AddCommand(&cobra.Command{Use: "check", Run: func(*cobra.Command, []string) {}})
	root.AddCommand(&cobra.Command{Use: "stdio", Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		rows, _ := command.Flags().GetInt("max-rows")
		say("cobra", rows, command.Flags().Changed("groups"), command.Name())
		var group run.Group
		group.Add(func() error { return server.ServeStdio(s) }, func(error) {})
		return group.Run()
	}})
	cobra.CheckErr(root.Execute())
}
