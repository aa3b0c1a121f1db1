package testserver

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// These lie below the ports that a system gives to clients and to listeners on port 0.
const firstPort, ports = 20_000, 12_000

// FreeAddr returns a loopback address that stays free until the test ends, however
// late its server starts and however long it is down. Holding the UDP port of the
// same number keeps it from other tests, in any process.
func FreeAddr(t testing.TB) string {
	t.Helper()
	var err error
	for range 100 {
		addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(firstPort+rand.N(ports)))
		var claim net.PacketConn
		if claim, err = net.ListenPacket("udp", addr); err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		var trial net.Listener
		if trial, err = net.Listen("tcp", addr); err == nil {
			check(t, trial.Close())
			return addr
		}
	}
	t.Fatalf("no port is free: %v", err)
	return ""
}
