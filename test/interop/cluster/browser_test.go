//go:build interop

package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plumb-net/plumb/internal/lab"
	"github.com/plumb-net/plumb/test/e2e"
	"github.com/plumb-net/plumb/test/interop/kubeenv"
)

// browserPatience is how long one command may take. Only a test that fails waits it out.
const browserPatience = 90 * time.Second

func TestDashboardOfTheLab(t *testing.T) {
	// Over NETCONF, the devices tell who made a change.
	e2e.Run(t, scripts+"dashboard/lab.txtar", withChromium(e2e.Family{Protocol: lab.NETCONF}.Lab))
}

// withChromium gives a script these commands. It fails if a page throws an
// exception, or breaks its Content-Security-Policy.
//
//	browser open URL
//	browser click SELECTOR
//	browser keys TEXT...           typed where the focus is; Enter, Escape, Tab and Down are keys
//	browser paste FILE
//	browser scheme light|dark
//	browser sees SELECTOR REGEXP   wait until the element's text matches, with its spaces collapsed
//	browser until SCRIPT           wait until a JavaScript expression is true
func withChromium(backend e2e.Backend) e2e.Backend {
	return func(t testing.TB, work string) e2e.Site {
		site := backend(t, work)
		ctx := startChromium(t)
		site.Browser = func(ts *testscript.TestScript, args []string) error {
			ctx, cancel := context.WithTimeout(ctx, browserPatience)
			defer cancel()
			return drive(ctx, ts, args[0], args[1:])
		}
		return site
	}
}

func startChromium(t testing.TB) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(kubeenv.Tool(t, "chromium")), chromedp.WindowSize(1200, 600),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			// A request that is refused is logged too, and scripts ask for some.
			if err == nil && (m.IsException() || m.Type == "error" && m.Source != "network") {
				t.Errorf("the browser's console: %v", m)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stop()
		<-read
	})
	must(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return ctx
}

func drive(ctx context.Context, ts *testscript.TestScript, verb string, args []string) error {
	switch {
	case verb == "open" && len(args) == 1:
		return chromedp.Do(ctx, chromedp.Navigate(args[0]))
	case verb == "click" && len(args) == 1:
		return chromedp.Do(ctx, chromedp.Click(chromedp.CSS(args[0])))
	case verb == "keys":
		return press(ctx, args)
	case verb == "paste" && len(args) == 1:
		_, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: strings.TrimSpace(ts.ReadFile(args[0]))})
		return err
	case verb == "scheme" && len(args) == 1:
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: args[0]}},
		})
		return err
	case verb == "sees" && len(args) == 2:
		return awaitText(ctx, `document.querySelector(`+strconv.Quote(args[0])+`).innerText.replace(/\s+/g, " ").trim()`, args[1])
	case verb == "until" && len(args) == 1:
		return awaitText(ctx, "String("+args[0]+")", "^true$")
	default:
		return errors.New("wrong arguments; see the comment of withChromium")
	}
}

var namedKeys = map[string]string{"Enter": kb.Enter, "Escape": kb.Escape, "Tab": kb.Tab, "Down": kb.ArrowDown}

func press(ctx context.Context, texts []string) error {
	for _, text := range texts {
		if key, ok := namedKeys[text]; ok {
			if err := chromedp.Do(ctx, chromedp.KeyEvent(key)); err != nil {
				return err
			}
			continue
		}
		// KeyEvent would type a character even if the page takes it as a command.
		for _, r := range text {
			event := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: string(r), Text: string(r)}
			if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, event); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitText evaluates an expression until it matches, through whatever pages load meanwhile.
func awaitText(ctx context.Context, expression, pattern string) error {
	want, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	var last string
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		text, err := chromedp.Run(ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? `+expression+` : null.loading`))
		if err == nil && want.MatchString(text) {
			return nil
		}
		if ctx.Err() == nil {
			last = fmt.Sprintf("%q, %v", text, err)
		}
	}
	return fmt.Errorf("after %v: %s", browserPatience, last)
}
