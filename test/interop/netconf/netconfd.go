//go:build interop

// Package netconf starts Debian's netconfd behind an sshd of its own, with
// ncclient for changes by hand. Neither shares code with plumb. All runs as the
// current user, on loopback and in a scratch folder, and ends with the test.
package netconf

import (
	"crypto/ed25519"
	_ "embed"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// Model is the text of the module that the device has besides netconfd's own.
//
//go:embed testdata/shelf.yang
var Model string

// HandUser is the name under which the device knows ncclient's sessions.
const HandUser = "on-call"

// A Device is one netconfd.
type Device struct {
	Address, KnownHosts string
	Username, SSHKey    string

	// Hand is a session of ncclient's.
	Hand *Hand

	// Dir holds authorized_keys, the saved config in startup.xml, and in the
	// file sent all that the holder of SSHKey has sent.
	Dir string

	t    testing.TB
	port string
}

// Start starts an empty device. The options are netconfd's, such as --target=running.
func Start(t testing.TB, options ...string) *Device {
	t.Helper()
	// The path of a socket must be short, and t.TempDir's is not.
	dir, err := os.MkdirTemp("", "netconfd")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	me, err := user.Current()
	must(t, err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	d := &Device{t: t, Dir: dir, Address: free.Addr().String(), Username: me.Username}
	d.port = strconv.Itoa(free.Addr().(*net.TCPAddr).Port)

	// Two that make this folder at once make one of them fail. It ignores $HOME.
	must(t, os.MkdirAll(filepath.Join(me.HomeDir, ".yuma"), 0o700))
	d.write("shelf.yang", Model)
	d.write("startup.xml", `<config xmlns="urn:ietf:params:xml:ns:netconf:base:1.0"/>`)
	d.run("/usr/sbin/netconfd", append([]string{
		"--module=" + d.file("shelf.yang"), "--port=" + d.port, "--ncxserver-sockname=" + d.file("ncx.sock"),
		"--startup=" + d.file("startup.xml"), "--access-control=off",
	}, options...)...)
	d.await("netconfd", func() error { _, err := os.Stat(d.file("ncx.sock")); return err })

	must(t, free.Close())
	d.startSSH()
	d.Hand = d.NewHand()
	return d
}

func (d *Device) startSSH() {
	_, host := d.newKey("host")
	d.KnownHosts = knownhosts.Line([]string{d.Address}, host) + "\n"
	var plumb ssh.PublicKey
	d.SSHKey, plumb = d.newKey("plumb")
	_, hand := d.newKey("hand")

	// netconfd takes a session's user from $USER, so one account serves for two.
	subsystem := "/usr/sbin/netconf-subsystem --ncxserver-sockname=" + d.port + "@" + d.file("ncx.sock")
	d.write("authorized_keys", fmt.Sprintf("command=\"tee -a %s | %s\" %scommand=\"env USER=%s %[2]s\" %[5]s",
		d.file("sent"), subsystem, ssh.MarshalAuthorizedKey(plumb), HandUser, ssh.MarshalAuthorizedKey(hand)))
	d.write("sshd_config", strings.Join([]string{
		"ListenAddress " + d.Address, "HostKey " + d.file("host"), "AuthorizedKeysFile " + d.file("authorized_keys"),
		"Subsystem netconf " + subsystem, "SetEnv HOME=" + d.Dir, "PidFile none", "StrictModes no", "UsePAM no",
		"PasswordAuthentication no", "KbdInteractiveAuthentication no", "DisableForwarding yes", "PermitUserRC no", "",
	}, "\n"))
	if os.Geteuid() == 0 {
		must(d.t, os.MkdirAll("/run/sshd", 0o755)) // Started by root, sshd insists on it.
	}
	d.run("/usr/sbin/sshd", "-D", "-e", "-f", d.file("sshd_config"))
	d.await("sshd", func() error {
		conn, err := net.Dial("tcp", d.Address)
		if err != nil {
			return err
		}
		defer conn.Close()
		// A process that is being started may still hold the listener that reserved the port.
		_ = conn.SetDeadline(time.Now().Add(time.Second))
		_, err = conn.Read(make([]byte, 1))
		return err
	})
}

// Sent counts how often text is in what the holder of SSHKey has sent.
func (d *Device) Sent(text string) int {
	sent, _ := os.ReadFile(d.file("sent")) // It is not there before the first session.
	return strings.Count(string(sent), text)
}

// Saved returns the config that the device would boot with.
func (d *Device) Saved() string {
	text, err := os.ReadFile(d.file("startup.xml"))
	must(d.t, err)
	return string(text)
}

func (d *Device) file(name string) string { return filepath.Join(d.Dir, name) }

func (d *Device) write(name, text string) { must(d.t, os.WriteFile(d.file(name), []byte(text), 0o600)) }

func (d *Device) newKey(name string) (string, ssh.PublicKey) {
	public, private, err := ed25519.GenerateKey(nil)
	must(d.t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	must(d.t, err)
	d.write(name, string(pem.EncodeToMemory(block)))
	key, err := ssh.NewPublicKey(public)
	must(d.t, err)
	return string(pem.EncodeToMemory(block)), key
}

// command returns a program that ends with the test, whose failure shows its log.
func (d *Device) command(program string, args ...string) *exec.Cmd {
	log, err := os.CreateTemp(d.Dir, "log")
	must(d.t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = d.Dir, append(os.Environ(), "HOME="+d.Dir), log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	d.t.Cleanup(func() {
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // It may have ended.
			_ = cmd.Wait()
		}
		log.Close()
		if text, _ := os.ReadFile(log.Name()); d.t.Failed() {
			d.t.Logf("%s (%v):\n%s", program, cmd.ProcessState, text[max(0, len(text)-1000):])
		}
	})
	return cmd
}

func (d *Device) run(program string, args ...string) {
	cmd := d.command(program, args...)
	cmd.Stdout = cmd.Stderr
	if err := cmd.Start(); err != nil {
		d.t.Fatalf("%v; run hack/install-tools.sh", err)
	}
}

func (d *Device) await(program string, ready func() error) {
	for deadline := time.Now().Add(time.Minute); ready() != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("%s did not start: %v", program, ready())
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
