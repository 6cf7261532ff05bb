package cli

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"github.com/plumb-net/plumb/internal/lab"
	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/sshkey"
)

const defaultGNMIAddress = "127.0.0.1:9339"

type simServeFlags struct {
	models              lab.Models
	passwords           sim.SecretMode
	vendor              sim.Vendor
	gnmi, netconf       string
	cert, key           string
	hostKey, authorized string
	username, password  string
}

func newSimServeCommand() *cobra.Command {
	var f simServeFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run one simulated device on its own",
		Long: `Run one simulated device on its own, and print the addresses that it listens on.

It is the lab's switch or, with --schema, an empty device with those models. Its
config lasts until it stops. It lets anyone in unless it is given a login.

It speaks gNMI, NETCONF or both; with neither flag, gNMI on ` + defaultGNMIAddress + `.
In an address, no host means loopback, and port 0 a free one. gNMI is in clear
unless there is a certificate. For NETCONF it prints its line for known_hosts.`,
		Example: `  plumb sim serve
  plumb sim serve --schema models --gnmi :0 --netconf :0
  plumb sim serve --tls-cert leaf.crt --tls-key leaf.key --username admin --password admin`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	addModelFlags(cmd, &f.models)
	addPasswordsFlag(cmd, &f.passwords)
	addProfileFlag(cmd, &f.vendor)
	cmd.Flags().StringVar(&f.gnmi, "gnmi", "", "`address` to serve gNMI on")
	cmd.Flags().StringVar(&f.netconf, "netconf", "", "`address` to serve NETCONF on")
	cmd.Flags().StringVar(&f.cert, "tls-cert", "", "`file` with the device's certificate, in PEM")
	cmd.Flags().StringVar(&f.key, "tls-key", "", "`file` with the certificate's key, in PEM")
	cmd.Flags().StringVar(&f.hostKey, "host-key", "", "`file` with the device's private SSH key (default a new key)")
	cmd.Flags().StringVar(&f.authorized, "authorized-keys", "", "`file` of public SSH keys that do in place of --password")
	cmd.Flags().StringVar(&f.username, "username", "", "`name` that clients must log in with")
	cmd.Flags().StringVar(&f.password, "password", "", "`password` that clients must log in with")
	return cmd
}

func addProfileFlag(cmd *cobra.Command, v *sim.Vendor) {
	cmd.Flags().TextVar(v, "profile", sim.Generic, "`name` of the devices to imitate: generic, srlinux, sros, junos, eos, iosxr or iosxe")
}

func addModelFlags(cmd *cobra.Command, m *lab.Models) {
	cmd.Flags().StringArrayVar(&m.Dirs, "schema", nil, "`folder` of YANG models, in place of the built-in switch; may repeat")
	cmd.Flags().StringArrayVar(&m.Include, "include", nil, "`glob` of the modules to implement (default all); may repeat")
	cmd.Flags().StringArrayVar(&m.Exclude, "exclude", nil, "`glob` of modules not to implement; may repeat")
}

func addPasswordsFlag(cmd *cobra.Command, mode *sim.SecretMode) {
	cmd.Flags().TextVar(mode, "passwords", sim.Hash, "`mode` in which a device keeps the secrets in its config: hash, reversible, encrypt, hide, placeholder, vary or clear")
}

func (f *simServeFlags) check(cmd *cobra.Command) error {
	if f.gnmi == "" && f.netconf == "" {
		f.gnmi = defaultGNMIAddress
	}
	for name, address := range map[string]*string{"gnmi": &f.gnmi, "netconf": &f.netconf} {
		if host, port, err := net.SplitHostPort(*address); err == nil && port != "" {
			*address = net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
		} else if *address != "" {
			return usageError(cmd, "--%s %q is not host:port", name, *address)
		}
	}
	switch {
	case (f.cert == "") != (f.key == ""):
		return usageError(cmd, "give both --tls-cert and --tls-key, or neither")
	case (f.username == "") != (f.password == ""):
		return usageError(cmd, "give both --username and --password, or neither")
	case f.cert != "" && f.gnmi == "":
		return usageError(cmd, "--tls-cert needs --gnmi")
	case f.hostKey+f.authorized != "" && f.netconf == "":
		return usageError(cmd, "--host-key and --authorized-keys need --netconf")
	case f.authorized != "" && f.username == "":
		return usageError(cmd, "--authorized-keys needs --username")
	}
	return nil
}

func (f *simServeFlags) run(cmd *cobra.Command) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	device, err := f.device()
	if err != nil {
		return err
	}
	var report bytes.Buffer // for once all of it listens
	for _, serve := range []func(*sim.Device, io.Writer) (func(), error){f.serveGNMI, f.serveNETCONF} {
		stop, err := serve(device, &report)
		if err != nil {
			return err
		}
		defer stop()
	}
	fmt.Fprint(cmd.OutOrStdout(), &report)
	<-cmd.Context().Done()
	return nil
}

func (f *simServeFlags) serveGNMI(device *sim.Device, report io.Writer) (stop func(), err error) {
	if f.gnmi == "" {
		return func() {}, nil
	}
	var secure *tls.Config
	if f.cert != "" {
		cert, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{cert}}
	}
	listener, err := net.Listen("tcp", f.gnmi)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(report, "gnmi:", listener.Addr())
	return device.ServeGNMI(listener, secure), nil
}

func (f *simServeFlags) serveNETCONF(device *sim.Device, report io.Writer) (stop func(), err error) {
	if f.netconf == "" {
		return func() {}, nil
	}
	var keys sim.SSH
	if keys.HostKey, err = readHostKey(f.hostKey); err != nil {
		return nil, fmt.Errorf("reading --host-key: %w", err)
	}
	if f.authorized != "" {
		public, err := readAuthorizedKeys(f.authorized)
		if err != nil {
			return nil, fmt.Errorf("reading --authorized-keys: %w", err)
		}
		keys.Authorized = map[string][]ssh.PublicKey{f.username: public}
	}
	listener, err := net.Listen("tcp", f.netconf)
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	fmt.Fprintf(report, "netconf: %s\nknown_hosts: %s", address, sshkey.KnownHost(address, keys.HostKey.PublicKey()))
	return device.ServeNETCONF(listener, keys), nil
}

// readHostKey makes a key if there is no file.
func readHostKey(file string) (ssh.Signer, error) {
	if file == "" {
		key, err := sshkey.New()
		if err != nil {
			return nil, err
		}
		return key.Signer()
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKey(text)
}

func readAuthorizedKeys(file string) (keys []ssh.PublicKey, err error) {
	rest, err := os.ReadFile(file)
	for err == nil {
		var key ssh.PublicKey
		if key, _, _, rest, err = ssh.ParseAuthorizedKey(rest); err == nil {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, err
	}
	return keys, nil // The last error only says that there are no more.
}

func (f *simServeFlags) device() (*sim.Device, error) {
	models, files, err := f.models.Compile()
	if err != nil {
		return nil, err
	}
	o := sim.Options{Schema: models, Files: files, Vendor: f.vendor, Initial: f.models.Initial("leaf1"), Secrets: f.passwords}
	if f.username != "" {
		o.Users = map[string]string{f.username: f.password}
	}
	return sim.New(o)
}
