package schema

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"strings"
	"time"
)

// A notation is a way of writing strings in which one value has several spellings.
// YANG states these only in prose, so they go by the typedef's name.
type notation uint8

const (
	verbatim notation = iota
	ipAddress
	hexDigits
	instant
)

// notationOf knows the names that the IETF and OpenConfig use, and that vendors use after them.
func notationOf(typedef string) notation {
	switch typedef {
	case "mac-address", "phys-address", "hex-string", "uuid", "mac-addr", "mac-unicast", "mac-multicast":
		return hexDigits
	case "date-and-time":
		return instant
	}
	for _, stem := range []string{
		"ip-address", "ip-prefix", "ipv6-address", "ipv6-prefix", "ipaddr", "ipprefix", "ipv6addr", "ipv6prefix",
	} {
		if typedef == stem || strings.HasPrefix(typedef, stem+"-") {
			return ipAddress
		}
	}
	return verbatim
}

// isNormal reports whether text is in its preferred spelling, or is not in the notation at all.
func (n notation) isNormal(text string) bool {
	switch n {
	case hexDigits:
		return !strings.ContainsAny(text, "ABCDEF") || strings.Trim(text, "0123456789abcdefABCDEF:-.") != ""
	case ipAddress:
		addr, suffix, ok := cutIPv6(text)
		var buf [48]byte
		return !ok || string(addr.AppendTo(buf[:0])) == text[:len(text)-len(suffix)] && paddingAt(suffix) < 0
	case instant:
		t, ok := parseInstant(text)
		var buf [len(time.RFC3339Nano)]byte
		return !ok || string(t.AppendFormat(buf[:0], time.RFC3339Nano)) == text
	default:
		return true
	}
}

// spellings returns the ways to write a text that is not normal, best first.
// The later ones are for models whose patterns refuse the first.
func (n notation) spellings(text string) []string {
	if n == hexDigits {
		return []string{strings.ToLower(text), strings.ToUpper(text)}
	}
	if n == instant {
		t, _ := parseInstant(text)
		utc := t.Format(time.RFC3339Nano)
		return []string{utc, strings.TrimSuffix(utc, "Z") + "+00:00"}
	}
	addr, suffix, _ := cutIPv6(text)
	for i := paddingAt(suffix); i >= 0; i = paddingAt(suffix) {
		suffix = suffix[:i] + suffix[i+1:]
	}
	all := []string{addr.String() + suffix}
	if addr.Is4In6() { // OpenConfig has no dotted form.
		b := addr.As16()
		all = append(all, fmt.Sprintf("::ffff:%x:%x%s", binary.BigEndian.Uint16(b[12:]), binary.BigEndian.Uint16(b[14:]), suffix))
	}
	return all
}

// parseInstant reads a date-and-time in UTC. It refuses those that would lose something
// by it: an unknown zone, a leap second, digits beyond nanoseconds, or a year out of range.
func parseInstant(text string) (time.Time, bool) {
	_, fraction, _ := strings.Cut(text, ".")
	digits := fraction[:len(fraction)-len(strings.TrimLeft(fraction, "0123456789"))]
	if strings.HasSuffix(text, "-00:00") || len(strings.TrimRight(digits, "0")) > 9 {
		return time.Time{}, false
	}
	t, err := time.Parse(time.RFC3339Nano, strings.ToUpper(text))
	t = t.UTC()
	return t, err == nil && t.Year() >= 0 && t.Year() <= 9999
}

// paddingAt returns the offset of a leading zero in the prefix length that ends suffix, or -1.
func paddingAt(suffix string) int {
	if len(suffix) > 2 && len(suffix) <= len("/128") && suffix[:2] == "/0" && isDigit(suffix[2]) {
		return 1
	}
	return -1
}

// cutIPv6 splits an IPv6 address from its %zone or /length.
func cutIPv6(text string) (addr netip.Addr, suffix string, ok bool) {
	end, colons := 0, 0
	for ; end < len(text) && text[end] != '%' && text[end] != '/'; end++ {
		if text[end] == ':' {
			colons++
		}
	}
	// ParseAddr allocates when it fails, so spare it IPv4, MAC addresses and names.
	if colons < 2 || colons < 6 && !strings.Contains(text[:end], "::") {
		return addr, "", false
	}
	addr, err := netip.ParseAddr(text[:end])
	return addr, text[end:], err == nil
}
