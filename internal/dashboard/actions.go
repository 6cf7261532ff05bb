package dashboard

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/request"
)

// A confirmPage asks before something that writes to a device. It is not live,
// so what it shows cannot change between the look and the click.
type confirmPage struct {
	Question, Consequence, Verb string
	Entries                     []entry
	More                        int
	Action, Back                string

	// Seen marks what is shown. The action is refused if that is no longer so.
	Seen string
}

func (v *visit) confirm(p confirmPage) error {
	p.Action, p.Back = v.r.URL.RequestURI(), devicePath(v.namespace, v.name)
	v.server.render(v.w, http.StatusOK, "confirm", v.frame(p.Question, "fleet", p))
	return nil
}

// done goes back to the device's page, which then says what was done.
func (v *visit) done(action, notice string, details ...any) error {
	v.server.log.Info("dashboard: "+action, append([]any{"user", v.session.user, "namespace", v.namespace, "target", v.name}, details...)...)
	v.session.notice.Store(&notice)
	http.Redirect(v.w, v.r, devicePath(v.namespace, v.name), http.StatusSeeOther)
	return nil
}

// accepted returns the accepted entry that the query names, and its Deviation.
func (v *visit) accepted() (*v1alpha1.Deviation, entry, error) {
	config, path := v.query.Get("config"), v.query.Get("path")
	if config == "" || checkNames("", config) != nil {
		return nil, entry{}, refuse(http.StatusBadRequest, "The address names no Config.")
	}
	d, err := request.Get[v1alpha1.Deviation](v.ctx, v.session.objects("deviations", v.namespace), config)
	if err != nil {
		return nil, entry{}, err
	}
	if d != nil && d.Spec.TargetName == v.name && d.Spec.ConfigName != "" {
		for _, e := range entriesOf(d) {
			if e.Path == path && e.Pending == "" {
				return d, e, nil
			}
		}
	}
	return nil, entry{}, refuse(http.StatusConflict, "Config %s has no accepted deviation at that path on %s now, so there is nothing to reject.", config, v.name)
}

func (v *visit) askReject() error {
	d, e, err := v.accepted()
	if err != nil {
		return err
	}
	return v.confirm(confirmPage{
		Question: "Reject this deviation on " + v.name + "?", Verb: "Reject and revert", Entries: []entry{e}, Seen: request.Seen(d, e.Path),
		Consequence: "plumb will write to the device, to make it what Config " + e.Config + " says. If the value has changed by then, nothing is rejected.",
	})
}

func (v *visit) reject() error {
	d, e, err := v.accepted()
	if err != nil {
		return err
	}
	if v.r.PostFormValue("seen") != request.Seen(d, e.Path) {
		return fmt.Errorf("Deviation %s %w", d.Name, request.ErrChanged)
	}
	if _, err := request.Reject(v.ctx, v.session.objects("deviations", v.namespace), d, []string{e.Path}); err != nil {
		return err
	}
	return v.done("reject", "Rejected "+e.Path+". If it cannot be reverted now, it shows below as pending.", "config", e.Config, "path", e.Path)
}

// A holdChoice is a length of hold that the form offers.
type holdChoice struct {
	Name     string
	duration time.Duration
}

var holdChoices = []holdChoice{{"1 hour", time.Hour}, {"4 hours", 4 * time.Hour}, {"8 hours", 8 * time.Hour}, {"24 hours", 24 * time.Hour}}

func (v *visit) hold() error {
	choice := slices.IndexFunc(holdChoices, func(c holdChoice) bool { return c.Name == v.r.PostFormValue("for") })
	text := strings.TrimSpace(v.r.PostFormValue("reason"))
	if choice < 0 || len(text) > request.MaxHoldReason {
		return refuse(http.StatusBadRequest, "A hold needs one of the lengths on offer, and a reason of at most %d bytes.", request.MaxHoldReason)
	}
	t, err := v.target()
	if err != nil {
		return err
	}
	// A shorter hold would bring forward a revert that someone else counts on not happening.
	switch held, garbled := manifest.HoldUntil(t); {
	case garbled != nil:
		return refuse(http.StatusConflict, "The hold on %s has no end, since its time cannot be read. End it, or give it an end with plumb hold.", v.name)
	case time.Until(held) > holdChoices[choice].duration:
		return refuse(http.StatusConflict, "%s is held for longer already: that hold ends %s. Choose a longer one, or end it.", v.name, relative(held))
	}
	var reason *string
	if text != "" {
		reason = &text
	}
	until, err := request.Hold(v.ctx, v.session.objects("targets", v.namespace), t, holdChoices[choice].duration, reason)
	if err != nil {
		return err
	}
	return v.done("hold", "The hold is stored. It is in force once "+v.name+" shows as held.", "until", until)
}

// holdMark changes with a hold, and with what its end would revert.
func holdMark(t *v1alpha1.Target, found drift) string {
	return rowID(append([]string{string(t.UID), t.Annotations[v1alpha1.AnnotationHoldUntil]}, found.records...)...)
}

func (v *visit) askEndHold() error {
	t, err := v.target()
	if err != nil {
		return err
	}
	if _, set := t.Annotations[v1alpha1.AnnotationHoldUntil]; !set {
		return refuse(http.StatusConflict, "Target %s is not held.", v.name)
	}
	found, err := v.drift()
	if err != nil {
		return err
	}
	shown := min(len(found.Entries), pageSize)
	return v.confirm(confirmPage{
		Question: "End the hold on " + v.name + "?", Verb: "End the hold", Seen: holdMark(t, found),
		Consequence: "plumb will revert every deviation that is accepted only because of the hold. To keep one, put it in its Config first.",
		Entries:     found.Entries[:shown], More: len(found.Entries) - shown + found.Omitted,
	})
}

func (v *visit) endHold() error {
	t, err := v.target()
	if err != nil {
		return err
	}
	found, err := v.drift()
	if err != nil {
		return err
	}
	if v.r.PostFormValue("seen") != holdMark(t, found) {
		return refuse(http.StatusConflict, "The hold on %s or its deviations changed meanwhile, so it was not ended; look at it again.", v.name)
	}
	if err := request.EndHold(v.ctx, v.session.objects("targets", v.namespace), t); err != nil {
		return err
	}
	return v.done("end hold", "The hold is ended. What was accepted only under it is reverted.")
}
