package deviation_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func word(s string) (first, rest string) {
	first, rest, _ = strings.Cut(strings.TrimSpace(s), " ")
	return first, strings.TrimSpace(rest)
}

func toJSON(value string) []byte { return must(yaml.YAMLToJSON([]byte(value))) }

func (w *world) path(text string) path.Path { return must(path.Parse(w.root, text)) }

func (w *world) value(p path.Path, text string) tree.Node {
	n, errs := codec.DecodeIntent(w.root, p, toJSON(text))
	if len(errs) > 0 {
		w.t.Fatal(errs)
	}
	return n
}

func (w *world) do(command string, items []string) {
	fmt.Fprintln(w.out, ">", strings.Join(append([]string{command}, items...), "\n>   "))
	verb, args := word(command)
	switch name, rest := word(args); verb {
	case "device":
		w.doDevice(name, rest)
	case "config":
		w.doConfig(name, rest, items)
	case "delete":
		w.configs[name].Deleting = true
	case "vanish":
		w.configs[name] = &config{Config: deviation.Config{Name: name, Gone: true}}
	case "restore":
		w.serial++
		w.configs[name].UID, w.configs[name].Generation = strconv.Itoa(w.serial), 1
	case "schema":
		w.root = compile(rest).Root()
		w.device, _, _ = codec.DecodeRunning(w.root, nil, codec.Encode(w.device))
		for name, c := range w.configs {
			c.Generation--
			w.doConfig(name, "", nil)
		}
		w.start()
	case "deviation":
		w.doDeviation(name, rest)
	case "target":
		w.doTarget(name, rest)
	case "ledger":
		w.doLedger(name)
	case "stop":
		w.stopped = true
	case "start":
		w.start()
	case "crash":
		w.crash = name
	case "wait":
		w.now = w.now.Add(must(time.ParseDuration(name)))
	default:
		w.t.Fatalf("unknown command %q", command)
	}
}

func (w *world) doDevice(verb, args string) {
	at, value := word(args)
	switch verb {
	case "set":
		p := w.path(at)
		w.device = w.device.Set(p, tree.Merge(w.device.Get(p), w.value(p, value)))
		w.storeSecrets(p, w.value(p, value))
	case "blames":
		w.authors[at] = value
	case "locks", "unlocks":
		w.locked = verb == "locks"
	case "cuts-off":
		w.lockOuts = append(w.lockOuts, tree.Change{Path: w.path(at), To: w.value(w.path(at), value)})
	case "stores":
		w.stores = at
	case "holds":
		n, _, err := codec.DecodeRunning(w.root, w.path(at), toJSON(value))
		if err != nil {
			w.t.Fatal(err)
		}
		w.device = w.device.Set(w.path(at), n)
	case "replace":
		w.device = w.device.Set(w.path(at), w.value(w.path(at), value))
	case "delete":
		w.device = w.device.Delete(w.path(at))
	case "show":
		fmt.Fprintf(w.out, "%s\n", codec.EncodePlain(w.device.Get(w.path(at))))
	case "refuses":
		w.refuses = append(w.refuses, w.path(at))
	case "accepts":
		w.refuses = nil
	case "rewrites":
		w.rewrites = append(w.rewrites, tree.Change{Path: w.path(at), To: w.value(w.path(at), value)})
	case "drops":
		w.rewrites = append(w.rewrites, tree.Change{Path: w.path(at)})
	case "has-unknown":
		w.unknown = append(w.unknown, codec.Unknown{Parent: w.path(at), Name: value})
	case "resets":
		w.device, w.returned = tree.Node{}, true
	default:
		w.t.Fatalf("unknown command device %q", verb)
	}
}

func (w *world) doConfig(name, options string, lines []string) {
	c := w.configs[name]
	if c == nil || c.Gone {
		w.serial++
		c = &config{Config: deviation.Config{Name: name, UID: strconv.Itoa(w.serial)}, priority: 100, created: w.now.Add(time.Duration(w.serial))}
		c.Policy.Default = deviation.Revert
		w.configs[name] = c
	}
	c.Generation++
	for _, option := range strings.Fields(options) {
		w.setOption(c, option)
	}
	if lines != nil {
		c.items = nil
	}
	for _, line := range lines {
		line, replace := strings.CutPrefix(line, "replace ")
		at, value := word(line)
		if text, secret := strings.CutPrefix(value, "secret:"); secret {
			c.items = append(c.items, intent.Item{Path: at, Value: []byte(cmp.Or(text, intent.Placeholder)), Secret: true})
		} else {
			c.items = append(c.items, intent.Item{Path: at, Value: toJSON(value), Replace: replace})
		}
	}
	content, errs := intent.Compile(w.root, c.items)
	switch c.Intent, c.Secrets = nil, content.SecretTexts(); {
	case len(errs) > 0:
		fmt.Fprintf(w.out, "%s is invalid: %s\n", name, deviation.Describe(errs))
	case len(c.Secrets) < len(content.Secrets):
		fmt.Fprintf(w.out, "%s lacks a Secret\n", name)
	default:
		c.Secrets = nil
		c.Intent = &intent.Intent{Name: name, Priority: c.priority, Created: c.created, Content: content}
	}
}

var actions = map[string]deviation.Action{"Revert": deviation.Revert, "Accept": deviation.Accept, "Ignore": deviation.Ignore}

func (w *world) setOption(c *config, option string) {
	switch key, value, _ := strings.Cut(option, "="); key {
	case "revertive":
		c.Policy.Default = map[string]deviation.Action{"true": deviation.Revert}[value]
	case "Revert", "Accept", "Ignore":
		c.Policy.Rules = append(c.Policy.Rules, deviation.Rule{Pattern: must(path.ParsePattern(w.root, value)), Action: actions[key]})
	case "priority":
		c.priority = int32(must(strconv.Atoi(value)))
	case "acceptFor":
		c.acceptFor = must(time.ParseDuration(value))
	case "onChange":
		c.Policy.Override = value == "Override"
	case "onRemove":
		c.Policy.Purge = value == "Delete"
	case "deletionPolicy":
		c.Policy.Deletion = map[string]deviation.Deletion{"Orphan": deviation.Orphan, "KeepDeviations": deviation.KeepDeviations}[value]
	case "suspend":
		c.Policy.Suspended = value == "true"
	case "generation":
		c.Generation = int64(must(strconv.Atoi(value)))
	default:
		w.t.Fatalf("unknown option %q", option)
	}
}

func (w *world) doDeviation(name, command string) {
	c := w.configs[name]
	d := *c.Deviation
	d.Entries, d.Generation, c.Deviation = maps.Clone(d.Entries), d.Generation+1, &d
	verb, args := word(command)
	at, value := word(args)
	e, listed := d.Entries[at]
	switch {
	case verb == "delete":
		d.Deleted = true
	case verb == "vanishes":
		c.Deviation = nil
	case verb == "annotation":
		d.Recorded = args
	case verb == "add":
		d.Entries[at] = deviation.Entry{Reason: deviation.Changed, Value: toJSON(value)}
	case !listed:
		w.t.Fatalf("no entry at %q", at)
	case verb == "remove":
		delete(d.Entries, at)
	case verb == "edit":
		e.Value = toJSON(value)
		d.Entries[at] = e
	case verb == "keep":
		e.Expires = time.Time{}
		d.Entries[at] = e
	default:
		w.t.Fatalf("unknown command deviation %q", verb)
	}
}

func (w *world) doTarget(verb, args string) {
	switch verb {
	case "suspend", "resume":
		w.target.Suspended = verb == "suspend"
	case "hold":
		w.target.HoldUntil = w.now.Add(must(time.ParseDuration(args)))
	case "firstContact=Hold":
		w.target.FirstContact = deviation.AwaitApproval
	case "approve":
		w.target.FirstContact = map[string]deviation.FirstContact{"--keep-running": deviation.KeepRunning}[args]
	case "confirmTimeout":
		w.target.ConfirmTimeout = must(time.ParseDuration(args))
	case "reconcile":
		w.target.Retry += "again"
	case "reprovision":
		w.target.Reprovision += "again"
	default:
		w.t.Fatalf("unknown command target %q", verb)
	}
}

func (w *world) doLedger(verb string) {
	switch verb {
	case "lost":
		w.store, w.ledgerLost = &ledger.Memory{}, true
		w.start()
	case "down":
		w.ledgerError = errors.New("the API server is away")
	case "up":
		w.ledgerError = nil
	default:
		w.t.Fatalf("unknown command ledger %q", verb)
	}
}
