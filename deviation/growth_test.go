package deviation_test

import (
	"fmt"

	"github.com/plumb-net/plumb/deviation"
)

var growths = []growth{
	{"apply", "", func(s site) { s.configure("c", "", s.all(1)) }, writes(2)},
	{"take-over", "", func(s site) { s.byHand(2); s.configure("c", "", s.all(1)) }, writes(2)},
	{"edit", "", func(s site) { s.applied(""); s.configure("c", "", s.all(2)) }, writes(2)},
	{"overrule", "", func(s site) { s.applied(""); s.configure("d", "priority=1", s.all(2)) }, writes(2)},
	{"report-shadows", "", func(s site) { s.applied(""); s.configure("d", "priority=1", s.all(2)); s.settle(); s.start() }, writes(0)},
	{"override", "", func(s site) {
		s.applied("revertive=false onChange=Override")
		s.byHand(3)
		s.settle()
		s.configure("c", "", s.all(2))
	}, writes(2)},
	{"preview", "", func(s site) { s.do("target suspend", nil); s.configure("c", "", s.all(1)) }, waits(deviation.Suspended)},
	{"revert", "", func(s site) { s.applied(""); s.byHand(2) }, writes(2)},
	{"revert-missing", "", func(s site) { s.applied(""); s.removeEven() }, writes(1)},
	{"revert-extra", "one", func(s site) { s.run("config c", "replace "+s.list()+" []"); s.byHand(2) }, writes(2)},
	{"revert-order", "ordered", func(s site) { s.applied(""); s.reverse() }, writes(0)},
	{"revert-in-a-suspension", "", func(s site) { s.applied(""); s.do("target suspend", nil); s.removeEven() }, waits(deviation.Suspended)},
	{"revert-invalid", "plain", func(s site) {
		s.configure("c", "", func(i int) string { return fmt.Sprintf("/interface[name=eth%d] {access-vlan: %d}", i, i+1) })
		for i := range s.n {
			s.do(fmt.Sprintf("device set /vlan[id=%d] {}", i+1), nil)
		}
		s.settle()
		for i := range s.n {
			s.do(fmt.Sprintf("device delete /interface[name=eth%d]/access-vlan", i), nil)
			if i%2 == 0 {
				s.do(fmt.Sprintf("device delete /vlan[id=%d]", i+1), nil)
			}
		}
	}, writes(1)},
	{"accept", "", func(s site) { s.applied("revertive=false"); s.byHand(2) }, writes(0)},
	{"accept-missing", "", func(s site) { s.applied("revertive=false"); s.removeEven() }, writes(0)},
	{"reject", "", func(s site) {
		s.applied("revertive=false")
		s.byHand(2)
		s.settle()
		s.eachConfig("deviation %s delete")
	}, writes(2)},
	{"delete", "", func(s site) { s.applied(""); s.eachConfig("delete %s") }, writes(2)},
	{"give-back", "", func(s site) { s.byHand(2); s.applied(""); s.eachConfig("delete %s") }, writes(2)},
	{"orphan", "", func(s site) { s.applied("deletionPolicy=Orphan"); s.eachConfig("delete %s") }, writes(0)},
	{"keep-deviations", "", func(s site) {
		s.byHand(2)
		s.applied("revertive=false deletionPolicy=KeepDeviations")
		s.byHand(3)
		s.settle()
		s.eachConfig("delete %s")
	}, writes(0)},
	{"keep-what-deviations-need", "", func(s site) {
		s.applied("revertive=false deletionPolicy=KeepDeviations")
		s.byHand(3)
		s.settle()
		s.eachConfig("delete %s")
	}, writes(0)},
	{"keep-only-what-deviations-need", "", func(s site) {
		s.configure("c", "revertive=false deletionPolicy=KeepDeviations", func(i int) string { return s.item(i, 1) + "\n" + s.item(s.n+i, 1) })
		s.settle()
		s.byHand(3)
		s.settle()
		s.eachConfig("delete %s")
	}, writes(2)},
	{"rename", "", func(s site) { s.applied(""); s.eachConfig("delete %s"); s.configure("d", "", s.all(2)) }, writes(2)},
	{"rename-to-invalid", "many", func(s site) {
		s.applied("")
		s.eachConfig("delete %s")
		s.configure("d", "", s.halfValid(2))
	}, writes(1)},
	{"lose-the-ledger", "", func(s site) { s.applied(""); s.do("ledger lost", nil) }, writes(0)},
	{"lose-the-ledger-in-conflict", "many", func(s site) { s.applied(""); s.configure("d", "", s.all(2)); s.do("ledger lost", nil) }, writes(0)},
	{"come-back", "", func(s site) { s.applied(""); s.eachConfig("restore %s") }, writes(0)},
	{"come-back-in-conflict", "", func(s site) {
		s.applied("")
		s.eachConfig("vanish %s")
		s.configure("d", "", s.all(2))
		s.settle()
		s.configure("c", "", s.all(1))
	}, writes(0)},
	{"come-back-to-many-rivals", "one", func(s site) {
		s.applied("")
		s.eachConfig("vanish %s")
		s.otherwise().configure("d", "", s.all(2))
		s.settle()
		s.configure("c", "", s.all(1))
	}, writes(0)},
	{"reprovision", "", func(s site) {
		s.applied("revertive=false")
		s.byHand(2)
		s.settle()
		s.do("device resets", nil)
		s.do("target reprovision", nil)
	}, writes(2)},
	{"refuse", "many", func(s site) { s.applied(""); s.configure("c", "", s.all(0)) }, waits(deviation.Invalid)},
	{"refuse-half", "many", func(s site) { s.applied(""); s.configure("c", "", s.halfValid(2)) }, writes(1)},
	{"refuse-half-of-the-new", "many", func(s site) { s.configure("c", "", s.halfValid(2)) }, writes(1)},
	{"conflict-with-the-applied", "many", func(s site) { s.applied(""); s.configure("d", "", s.all(2)) }, waits(deviation.Conflict)},
	{"conflict-with-a-large-one", "one", func(s site) { s.applied(""); s.otherwise().configure("d", "", s.all(2)) }, waits(deviation.Conflict)},
	{"lose-the-ledger-beside-a-large-one", "one", func(s site) {
		s.applied("")
		s.otherwise().configure("d", "", s.all(2))
		s.do("ledger lost", nil)
	}, writes(0)},
	{"conflict-in-pairs", "many", func(s site) { s.configure("c", "", s.all(1)); s.configure("d", "", s.all(2)) }, writes(2)},
	{"conflict-with-the-invalid", "many", func(s site) { s.configure("c", "", s.halfValid(1)); s.configure("d", "", s.all(2)) }, writes(2)},
	{"conflict-at-one-leaf", "many-plain", func(s site) {
		s.configure("c", "", func(i int) string { return fmt.Sprintf("/system/hostname h%d", i) })
		s.settle()
	}, waits(deviation.Conflict)},
	{"conflict-all-with-all-over-a-case", "many-plain", func(s site) {
		s.configure("c", "", s.beside(0, "/clock/antenna roof"))
		s.settle()
		s.configure("d", "", s.beside(s.n, "/clock/stratum 3"))
	}, waits(deviation.Conflict)},
	{"conflict-all-with-all-new-over-a-case", "many-plain", func(s site) {
		s.do("device set /clock/antenna roof", nil)
		s.configure("c", "", s.beside(0, "/clock/antenna roof"))
		s.configure("d", "", s.beside(s.n, "/clock/stratum 3"))
	}, writes(2)},
	{"conflict-all-with-all-over-an-order", "many-ordered", func(s site) {
		s.configure("c", "", s.between(s.all(1)))
		s.settle()
		s.configure("d", "", func(int) string { return s.item(s.n+1, 1) + "\n" + s.item(s.n, 1) })
	}, waits(deviation.Conflict)},
	{"conflict-all-with-all-new-over-an-order", "many-ordered", func(s site) {
		s.configure("c", "", s.between(s.all(1)))
		s.configure("d", "", func(int) string { return s.item(s.n+1, 1) + "\n" + s.item(s.n, 1) })
	}, writes(2)},
	{"switch-a-shared-case-beside-an-invalid-one", "many-plain", func(s site) {
		s.configure("c", "", s.beside(0, "/clock/antenna roof"))
		s.settle()
		s.configure("c", "", func(i int) string { return s.item(i, 2) + "\n/clock/stratum 3" })
		s.do("config invalid", []string{"/bgp {}"})
		s.do("device set /clock/stratum 3", nil)
	}, writes(2)},
	{"refuse-half-in-a-shadowed-case", "many-plain", func(s site) {
		s.run("config top priority=1", "/clock/antenna roof")
		s.configure("c", "", func(i int) string { return s.halfValid(1)(i) + "\n/clock/stratum 3" })
	}, writes(1)},
	{"trade-beside-an-invalid-one", "many", func(s site) {
		for value := range 2 {
			s.settle()
			s.configure("c", "", func(i int) string { return fmt.Sprintf("%s\n/system/hostname h%d", s.item(i, 1+value), value) })
		}
		s.do("config invalid", []string{"/bgp {}"})
		s.do("device set /system/hostname h1", nil)
	}, writes(2)},
	{"insert", "ordered", func(s site) {
		s.applied("")
		s.configure("c", "", func(i int) string { return s.item(i, 1) + "\n" + s.item(s.n+i, 1) })
	}, writes(2)},
	{"insert-before-a-shared-entry", "many-ordered", func(s site) {
		s.run("config last", s.item(s.n, 1))
		s.configure("c", "", func(i int) string { return s.item(i, 1) + "\n" + s.item(s.n, 1) })
	}, writes(2)},
	{"insert-between-shared-entries", "many-ordered", func(s site) {
		s.run("config ends", s.item(s.n, 1), s.item(s.n+1, 1))
		s.configure("c", "", s.between(s.all(1)))
	}, writes(2)},
	{"refuse-half-between-shared-entries", "many-ordered", func(s site) {
		s.run("config ends", s.item(s.n, 1), s.item(s.n+1, 1))
		s.configure("c", "", s.between(s.halfValid(1)))
	}, writes(1)},
	{"conflict-between-shared-entries", "many-ordered", func(s site) {
		s.run("config ends", s.item(s.n+1, 1), s.item(s.n, 1))
		s.configure("c", "", s.between(s.all(1)))
	}, waits(deviation.Conflict)},
	{"revert-order-between-shared-entries", "many-ordered", func(s site) {
		s.configure("c", "", s.between(s.all(1)))
		s.settle()
		s.reverse()
	}, writes(0)},
	{"grow-a-chain-forward", "many-ordered", func(s site) {
		s.run("config ends", s.item(0, 1), s.item(s.n+1, 1))
		s.configure("c", "", func(i int) string { return s.item(i, 1) + "\n" + s.item(i+1, 1) })
	}, writes(2)},
	{"grow-a-chain-backward", "many-ordered", func(s site) {
		s.run("config ends", s.item(s.n+1, 1), s.item(0, 1))
		s.configure("c", "", func(i int) string { return s.item(i+1, 1) + "\n" + s.item(i, 1) })
	}, writes(2)},
	{"link-in-a-chain", "many-ordered", func(s site) {
		s.run("config first", s.item(0, 1))
		s.configure("c", "", func(i int) string { return s.item(i*7%s.n, 1) + "\n" + s.item(i*7%s.n+1, 1) })
	}, writes(2)},
	{"link-in-a-circle", "many-ordered", func(s site) {
		s.run("config first", s.item(0, 1))
		s.configure("c", "", func(i int) string { return s.item(i*7%s.n, 1) + "\n" + s.item(i*7%s.n+1, 1) })
		s.do("config last", []string{s.item(s.n, 1), s.item(0, 1)})
	}, writes(2)},
	{"link-in-many-circles", "many-ordered", func(s site) {
		s.run("config first", s.item(0, 1))
		s.configure("c", "", func(i int) string { return s.item(i*7%s.n, 1) + "\n" + s.item(i*7%s.n+1, 1) })
		s.configure("d", "", func(i int) string { return s.item(min(i+2, s.n), 1) + "\n" + s.item(min(i, s.n-2), 1) })
	}, writes(2)},
	{"delete-half-with-replace", "many", func(s site) {
		s.byHand(2)
		s.configure("c", "", func(i int) string { return "replace " + s.item(i, 1) })
		s.settle()
		s.eachConfig("delete %s")
		s.configure("d", "", func(i int) string { return s.item(i, 3) + []string{"\n/bgp {}", ""}[i%2] })
	}, writes(1)},
	{"switch-cases", "plain", func(s site) {
		s.configure("c", "", func(i int) string { return fmt.Sprintf("/interface[name=eth%d]/trunk-vlans [10]", i) })
		s.settle()
		for i := range s.n {
			s.do(fmt.Sprintf("device set /interface[name=eth%d]/address [10.0.0.1/24]", i), nil)
		}
	}, writes(4)},
	{"write-secrets", "plain", func(s site) {
		s.configure("c", "", func(i int) string { return fmt.Sprintf("/system/user[name=u%d]/password secret:hush%[1]d", i) })
	}, writes(2)},
	{"edit-the-missing", "many", func(s site) {
		s.applied("revertive=false")
		s.removeEven()
		s.settle()
		s.configure("c", "", s.all(2))
	}, writes(1)},
	{"refused-by-the-device", "many", func(s site) {
		s.applied("")
		s.configure("c", "", s.all(2))
		s.history.Refused(s.decide(), "no", s.now)
	}, writes(1)},
}
