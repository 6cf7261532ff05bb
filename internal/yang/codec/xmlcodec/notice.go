package xmlcodec

import (
	"bytes"
	"io"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Notice is what a notification of RFC 6470 or RFC 5277 says about the running config.
type Notice struct {
	// Places enclose what may have changed. There are none if the notification is about something else.
	Places []path.Path
	// User and Session made the change. They are empty if the device itself did, or does not tell.
	User, Session string
	// Last says that the subscription is over.
	Last bool
}

// DecodeNotice reads a notification. What it cannot place it puts at the nearest node above.
func DecodeNotice(root *schema.Node, r io.Reader) (Notice, error) {
	d := decoder{root: root}
	d.open(r, root.Modules())
	var n Notice
	if d.child() {
		d.each(func(event string) {
			switch event {
			case "netconf-config-change":
				n = d.configChange()
			case "netconf-confirmed-commit":
				// A device need not tell what its rollback changed.
				if how := d.fields()["confirm-event"]; how == "timeout" || how == "cancel" {
					n.Places = []path.Path{nil}
				}
			default:
				n.Last = n.Last || event == "notificationComplete"
				d.skip()
			}
		})
	}
	if d.fault != nil {
		return Notice{}, path.Errorf(nil, d.fault.rule, "line %d: %s", d.fault.line, d.fault.message)
	}
	return n, nil
}

// each reads the rest of the open element. Read must read all of each child.
func (d *decoder) each(read func(name string)) {
	for d.child() {
		read(string(d.name))
	}
	d.leave()
}

// word reads the open element as text.
func (d *decoder) word() string {
	d.skip()
	return string(bytes.Trim(d.text, space))
}

func (d *decoder) fields() map[string]string {
	fields := map[string]string{}
	d.each(func(name string) { fields[name] = d.word() })
	return fields
}

func (d *decoder) configChange() Notice {
	var n Notice
	datastore := "running"
	d.each(func(name string) {
		switch name {
		case "changed-by":
			by := d.fields()
			n.User, n.Session = by["username"], by["session-id"]
		case "datastore":
			_, datastore = splitName(d.word())
		case "edit":
			n.Places = append(n.Places, d.editTarget())
		default:
			d.skip()
		}
	})
	switch {
	case datastore == "startup" || datastore == "candidate":
		return Notice{}
	case len(n.Places) == 0:
		n.Places = []path.Path{nil}
	}
	return n
}

func (d *decoder) editTarget() (place path.Path) {
	d.each(func(name string) {
		if name != "target" {
			d.skip()
			return
		}
		for d.child() {
			d.skip()
		}
		place = enclose(d.root, d.instance(string(bytes.Trim(d.text, space))))
		d.leave()
	})
	return place
}

// enclose returns a place that holds all which an edit of the target can change.
func enclose(root *schema.Node, target string) path.Path {
	elems, _ := path.Split(target)
	var p path.Path
	for i := range elems {
		next, err := path.Resolve(root, elems[:i+1])
		if err == nil {
			p = next
			continue
		}
		// The keys may be at fault, or be the value of a leaf-list's item.
		if next, err = path.Resolve(root, append(slices.Clip(elems[:i]), path.Elem{Name: elems[i].Name})); err == nil {
			p = next
		}
		break
	}
	if len(p) > 0 && p.Last().Node.IsKey() {
		p = p.Parent()
	}
	switch last := p.Last().Node; {
	case last == nil:
	case last.Case != nil: // It displaces the other cases without a word.
		p = p.Parent()
	case last.OrderedByUser: // It may have moved.
		p = p.Parent().Child(last)
	}
	return p
}
