module example.test/startup

go 1.25

require (
	github.com/BurntSushi/toml v1.5.0
	github.com/alecthomas/kingpin/v2 v2.4.0
	github.com/alecthomas/kong v1.12.1
	github.com/caarlos0/env/v11 v11.3.1
	github.com/ilyakaznacheev/cleanenv v1.5.0
	github.com/jinzhu/configor v1.2.2
	github.com/kelseyhightower/envconfig v1.4.0
	github.com/mark3labs/mcp-go v0.58.0
	github.com/oklog/run v1.2.0
	github.com/peterbourgon/ff/v3 v3.4.0
	github.com/samber/lo v1.51.0
	github.com/spf13/cobra v1.10.2
	github.com/spf13/viper v1.21.0
	github.com/urfave/cli/v3 v3.4.1
	gopkg.in/yaml.v3 v3.0.1
)
