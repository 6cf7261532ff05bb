package sim_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/model"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

func saved(file string) sim.Options {
	return sim.Options{
		Schema: model.Schema(), Initial: model.Initial("leaf1"), StateFile: file,
		Users: map[string]string{sim.CountedUser: "p", "noc": "n"},
	}
}

func servePlain(t *testing.T, o sim.Options) (*sim.Device, gnmi.GNMIClient) {
	d, err := sim.New(o)
	must(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(d.ServeGNMI(l, nil))
	return d, dial(t, l.Addr().String(), insecure.NewCredentials())
}

func TestTheStateIsOnDiskWhenASetIsAnswered(t *testing.T) {
	file := filepath.Join(t.TempDir(), "state.json")
	d, client := servePlain(t, saved(file))
	for _, c := range []struct {
		user, password, name string
		code                 codes.Code
		writes               int
	}{
		{sim.CountedUser, "p", "accepted", codes.OK, 1},
		{sim.CountedUser, "p", "not valid", codes.InvalidArgument, 2},
		{"noc", "n", "by-hand", codes.OK, 2},
	} {
		_, err := client.Set(as(t.Context(), c.user, c.password), rename(c.name))
		fails(t, err, c.code, "")
		again, err := sim.New(saved(file))
		must(t, err)
		equal(t, tree.Equal(again.Config(), d.Config()), true)
		equal(t, again.Writes(), c.writes)
		writes, err := sim.SavedWrites(file)
		must(t, err)
		equal(t, writes, c.writes)
	}
}

func TestAnEmptiedDeviceDoesNotGetItsInitialConfigBack(t *testing.T) {
	o := saved(filepath.Join(t.TempDir(), "state.json"))
	d, err := sim.New(o)
	must(t, err)
	equal(t, d.Config().Leaves(), 5)
	must(t, d.Reboot())
	d, err = sim.New(o)
	must(t, err)
	equal(t, d.Config().Exists(), false)
}

func TestASetThatCannotBeSavedIsNotCommitted(t *testing.T) {
	dir := t.TempDir()
	d, client := servePlain(t, saved(filepath.Join(dir, "state.json")))
	before := d.Config()
	must(t, os.RemoveAll(dir))
	_, err := client.Set(as(t.Context(), "noc", "n"), rename("other"))
	fails(t, err, codes.Internal, "cannot save")
	equal(t, tree.Same(d.Config(), before), true)
}

func TestABadStateFileIsReportedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		``:                             "damaged",
		`{"writes": {}, "version": 2}`: "version 2",
		`{"version": 1}`:               "does not fit",
		`{"version": 1, "config": {"other:thing": 1}}`: "does not fit",
	} {
		file := filepath.Join(t.TempDir(), "state.json")
		must(t, os.WriteFile(file, []byte(content), 0o600))
		if _, err := sim.New(saved(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
		after, err := os.ReadFile(file)
		must(t, err)
		equal(t, string(after), content)
	}
}
