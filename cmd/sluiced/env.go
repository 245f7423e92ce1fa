package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"sluice/internal/commandnames"
)

// linkCommands fills a folder with links, under every command's name, to the sluice binary
// that lies beside this one. It returns that binary's path.
func linkCommands(bin string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	sluice := filepath.Join(filepath.Dir(self), "sluice")
	if _, err := os.Stat(sluice); err != nil {
		return "", fmt.Errorf("sluice must be installed beside sluiced: %w", err)
	}
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return "", err
	}
	for _, name := range append([]string{"sluice"}, commandnames.Slurm...) {
		if err := renameio.Symlink(sluice, filepath.Join(bin, name)); err != nil {
			return "", err
		}
	}
	return sluice, os.Chmod(bin, 0o755) // whatever the umask
}

// writeEnv writes the file that points a shell at the cluster.
func writeEnv(state stateDir, url, token string) error {
	text := fmt.Sprintf(`export PATH=%s:"$PATH"
export SLUICE_SOCKET=%s
export REST_URL=%s
export REST_TOKEN=%s
unset SLUICE_URL
`, shellQuote(state.path("bin")), shellQuote(state.socket()), shellQuote(url), shellQuote(token))
	return renameio.WriteFile(state.path("env"), []byte(text), 0o600)
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
