package config

// Scan is the table [sources.scan].
type Scan struct {
	URLs     []string `toml:"urls"`
	CAFile   string   `toml:"ca_file"`
	Rate     float64  `toml:"requests_per_second"`
	PageSize int      `toml:"page_size"`
}
