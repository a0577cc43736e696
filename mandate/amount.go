package mandate

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
)

const (
	maxInteger = 1<<53 - 1
	places     = 6
	million    = 1_000_000
)

// Amount is an exact decimal number with at most six places.
type Amount struct {
	floor      int64
	millionths int32 // above floor, so never negative
}

// parseAmount accepts a plain decimal within ±(2^53−1): no exponent, plus
// sign, leading zero or negative zero.
func parseAmount(text string) (Amount, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, dotted := strings.Cut(digits, ".")
	if len(fraction) > places || dotted && fraction == "" || len(whole) > 1 && whole[0] == '0' {
		return Amount{}, false
	}
	floor, err := strconv.ParseUint(whole, 10, 53)
	var millionths uint64
	if err == nil && dotted {
		millionths, err = strconv.ParseUint(fraction+"000000"[len(fraction):], 10, 32)
	}
	a := Amount{int64(floor), int32(millionths)}
	if err != nil || floor == maxInteger && millionths > 0 || negative && a == (Amount{}) {
		return Amount{}, false
	}
	if negative {
		a = Amount{}.minus(a)
	}
	return a, true
}

// amountOf reads a JSON number. If whole is set, it must have no decimal point.
func amountOf(v schemas.Value, whole bool) (Amount, bool) {
	if v.Kind() != strictjson.Number {
		return Amount{}, false
	}
	text := string(v.Raw())
	a, ok := parseAmount(text)
	return a, ok && (!whole || !strings.Contains(text, "."))
}

func (a Amount) plus(b Amount) Amount {
	sum := a.millionths + b.millionths
	return Amount{a.floor + b.floor + int64(sum/million), sum % million}
}

func (a Amount) minus(b Amount) Amount {
	return a.plus(Amount{-b.floor - 1, million - b.millionths})
}

func (a Amount) compare(b Amount) int {
	return cmp.Or(cmp.Compare(a.floor, b.floor), cmp.Compare(a.millionths, b.millionths))
}

// String returns the shortest decimal form.
func (a Amount) String() string {
	switch {
	case a.floor < 0:
		return "-" + Amount{}.minus(a).String()
	case a.millionths == 0:
		return strconv.FormatInt(a.floor, 10)
	}
	return strings.TrimRight(fmt.Sprintf("%d.%06d", a.floor, a.millionths), "0")
}

// MarshalText returns the shortest decimal form. In JSON that is a string,
// which no reader rounds.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (a *Amount) UnmarshalText(text []byte) error {
	var ok bool
	if *a, ok = parseAmount(string(text)); !ok {
		return errors.New("an amount is a plain decimal with at most six places")
	}
	return nil
}
