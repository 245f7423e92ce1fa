package mariadbtest

import (
	"fmt"
	"net"
	"testing"
)

// The kernel hands out ports from 32768, so none of these is taken by chance while its server restarts.
const firstPort, portCount = 21000, 11000

// FreePort returns a loopback port that no other test gets until this one ends.
func FreePort(t testing.TB) int {
	t.Helper()
	for port := firstPort; port < firstPort+portCount; port++ {
		address := fmt.Sprint("127.0.0.1:", port)
		// The UDP port of the same number is the claim, which holds across processes.
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		if listener, err := net.Listen("tcp", address); err == nil {
			_ = listener.Close()
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}
