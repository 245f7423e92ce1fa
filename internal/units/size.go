package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Unit is a power of 1024 bytes.
type Unit int

// The units.
const (
	Byte Unit = iota
	Kilo
	Mega
	Giga
	Tera
	Peta
)

const unitLetters = "KMGTP"

// maxSize keeps a size exact in a float64 and its sum over many nodes within 64 bits.
const maxSize = 1 << 44

// String is the unit's letter, and empty for bytes.
func (u Unit) String() string {
	if u == Byte {
		return ""
	}
	return unitLetters[u-1 : u]
}

// ParseUnit reads K, M, G, T or P in either case, with or without B or iB after it.
func ParseUnit(text string) (Unit, bool) {
	text = strings.ToUpper(text)
	if text == "" || text[1:] != "" && text[1:] != "B" && text[1:] != "IB" {
		return Byte, false
	}
	unit := Unit(strings.IndexByte(unitLetters, text[0]) + 1)
	return unit, unit != Byte
}

// ParseMegabytes reads a size such as 500, 4g or 1.5GB. A bare number is megabytes.
func ParseMegabytes(text string) (int64, error) { return ParseSize(text, Mega) }

// ParseSize reads a number with an optional unit, and returns it in base, rounded up. A bare number is in base.
func ParseSize(text string, base Unit) (int64, error) {
	text = strings.TrimSpace(text)
	suffix := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(suffix)], 64)
	unit, known := base, true
	if suffix != "" {
		unit, known = ParseUnit(strings.TrimSpace(suffix))
	}
	if err != nil || !known {
		return 0, fmt.Errorf("%.40q is not a size such as 500M, 4G or 1.5T", text)
	}
	size := math.Ceil(convert(number, unit, base))
	if size > maxSize {
		return 0, fmt.Errorf("size %.40q is over the limit of %s", text, FormatSize(maxSize, base))
	}
	return int64(size), nil
}

// FormatMegabytes is FormatSize of megabytes: 1000M, 2G, 1.50G.
func FormatMegabytes(megabytes int64) string { return FormatSize(megabytes, Mega) }

// FormatSize writes a size in the largest unit that holds it in exact halves, as Slurm shows requests.
func FormatSize(size int64, unit Unit) string {
	amount := float64(size)
	for ; amount >= 1024 && math.Mod(amount, 512) == 0 && unit < Peta; unit++ {
		amount /= 1024
	}
	return formatAmount(amount, unit)
}

// FormatSizeIn writes a size in a chosen unit, as for --units and --noconvert.
func FormatSizeIn(size int64, from, to Unit) string {
	return formatAmount(convert(float64(size), from, to), to)
}

func convert(amount float64, from, to Unit) float64 { return math.Ldexp(amount, 10*int(from-to)) }

func formatAmount(amount float64, unit Unit) string {
	if amount == 0 {
		return "0"
	}
	decimals := 2
	if amount == math.Trunc(amount) {
		decimals = 0
	}
	return strconv.FormatFloat(amount, 'f', decimals, 64) + unit.String()
}
