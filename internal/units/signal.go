package units

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// MaxSignal is Linux's highest signal number.
const MaxSignal = 64

// ParseSignal reads a signal's number, or its name in any case with or without SIG.
func ParseSignal(text string) (int32, error) {
	name := strings.ToUpper(strings.TrimSpace(text))
	number, err := strconv.Atoi(name)
	if err != nil {
		number = int(unix.SignalNum("SIG" + strings.TrimPrefix(name, "SIG")))
	}
	if number < 1 || number > MaxSignal {
		return 0, fmt.Errorf("%.40q is neither a signal's name nor a number from 1 to %d", text, MaxSignal)
	}
	return int32(number), nil
}

// SignalName is a signal's name without SIG, or its number where it has no name.
func SignalName(number int32) string {
	if name := unix.SignalName(syscall.Signal(number)); name != "" {
		return strings.TrimPrefix(name, "SIG")
	}
	return strconv.Itoa(int(number))
}
