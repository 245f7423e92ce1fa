package nodeagent

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"
)

const (
	// linkHost stands for whichever controller a link leads to.
	linkHost    = "controller"
	dialTimeout = 2 * time.Second
)

func socketLink(path string) http.RoundTripper {
	return &http.Transport{
		DisableCompression: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		},
	}
}

// link sends each request to the controller that last answered, and moves on when that one does not.
type link struct {
	transport   *http.Transport
	controllers []*url.URL
	current     atomic.Int64
}

// NewLink reaches whichever of some controllers is leading. It does not repeat a request itself.
func NewLink(addresses []string, config *tls.Config) (http.RoundTripper, error) {
	l := &link{transport: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 2 * dialTimeout,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
	}}
	for _, address := range addresses {
		controller, err := url.Parse(address)
		if err != nil || controller.Scheme != "https" || controller.Host == "" {
			return nil, fmt.Errorf("the controller's address %q is not of the form https://HOST:PORT", address)
		}
		l.controllers = append(l.controllers, controller)
	}
	if len(l.controllers) == 0 {
		return nil, errors.New("no controller's address is given")
	}
	return l, nil
}

func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	at := l.current.Load()
	controller := l.controllers[at%int64(len(l.controllers))]
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = controller.Scheme, controller.Host, ""
	response, err := l.transport.RoundTrip(request)
	abandoned := errors.Is(request.Context().Err(), context.Canceled)
	if err != nil && !abandoned || err == nil && response.StatusCode == http.StatusServiceUnavailable {
		l.current.CompareAndSwap(at, at+1)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", controller.Host, err)
	}
	return response, nil
}
