package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"sluice/internal/getopt"
	"sluice/openapi/sluicev1"
)

// SystemSocket is where an installed daemon listens.
const SystemSocket = "/run/sluice/sluice.sock"

const (
	defaultPatience = 15 * time.Second
	dialTimeout     = 3 * time.Second
	// socketOrigin stands in a URL for the other end of the Unix socket.
	socketOrigin = "http://sluice"
)

// Client returns the client of the cluster that the environment names.
//
// Its calls fail with a *Refusal for any status but success, and with an *Outage where no controller
// answers. They are sent again through a restart or a failover where that is safe: a request that was
// never delivered, a GET, and any request with an Idempotency-Key header. A call that may rightly take
// over a minute to be answered needs a context with a deadline.
func (c *Call) Client() (*sluicev1.Client, error) {
	if c.client == nil {
		link, err := newLink()
		if err != nil {
			return nil, err
		}
		c.client = &sluicev1.Client{Server: socketOrigin + "/", Client: link}
	}
	return c.client, nil
}

func newLink() (*link, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	l := &link{
		transport: &http.Transport{DialContext: dialer.DialContext, DisableCompression: true, ReadBufferSize: 32 << 10},
		patience:  defaultPatience,
	}
	if text := os.Getenv("SLUICE_TIMEOUT"); text != "" {
		var err error
		if l.patience, err = time.ParseDuration(text); err != nil {
			return nil, fmt.Errorf("SLUICE_TIMEOUT=%s is not a duration such as 30s", text)
		}
	}
	socket, addresses, token := os.Getenv("SLUICE_SOCKET"), getopt.Split(os.Getenv("SLUICE_URL")), os.Getenv("SLURM_JWT")
	// A job inherits SLUICE_URL without the token, and is given a socket.
	if len(addresses) > 0 && (token != "" || socket == "") {
		l.token = token
		return l, l.useAddresses(addresses)
	}
	if socket == "" {
		if _, err := os.Stat(SystemSocket); err != nil {
			return nil, &Outage{cause: fmt.Errorf("neither SLUICE_SOCKET nor SLUICE_URL is set, and %w", err)}
		}
	}
	l.origins = []*url.URL{{Scheme: "http", Host: "sluice"}}
	l.transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return dialer.DialContext(ctx, "unix", cmp.Or(socket, SystemSocket))
	}
	return l, nil
}

func (l *link) useAddresses(addresses []string) error {
	for _, address := range addresses {
		origin, err := url.Parse(address)
		if err != nil || origin.Host == "" || origin.Scheme != "http" && origin.Scheme != "https" {
			return fmt.Errorf("%q in SLUICE_URL is not an address such as https://head:6820", address)
		}
		l.origins = append(l.origins, origin)
	}
	path := os.Getenv("SLUICE_CA")
	if path == "" {
		return nil
	}
	certificates, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("SLUICE_CA: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return fmt.Errorf("SLUICE_CA: %s holds no PEM certificate", path)
	}
	l.transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	return nil
}
