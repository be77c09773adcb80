//go:build browser

package serve_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// browser is one tab of headless Chromium on a server's console.
type browser struct {
	t   *testing.T
	ctx context.Context

	mutex sync.Mutex
	// faults are exceptions, policy violations and requests to anywhere else.
	faults   []string
	requests int
}

func openBrowser(t *testing.T, url string) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b := &browser{t: t}
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	watch(b, chromedp.Events(b.ctx, runtime.ExceptionThrown), func(e runtime.EventExceptionThrown) {
		b.faults = append(b.faults, fmt.Sprintf("%s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	})
	watch(b, chromedp.Events(b.ctx, log.EntryAdded), func(e log.EventEntryAdded) {
		if e.Entry.Level == "error" && e.Entry.Source != "network" {
			b.faults = append(b.faults, e.Entry.Text)
		}
	})
	watch(b, chromedp.Events(b.ctx, network.RequestWillBeSent), func(e network.EventRequestWillBeSent) {
		if b.requests++; !strings.HasPrefix(e.Request.URL, url+"/") && !strings.HasPrefix(e.Request.URL, "data:") {
			b.faults = append(b.faults, "a request to "+e.Request.URL)
		}
	})
	b.do(chromedp.Navigate(url + "/"))
	return b
}

func watch[E any](b *browser, events func(func(E, error) bool), see func(E)) {
	go events(func(event E, err error) bool {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		if err == nil {
			see(event)
		}
		return err == nil
	})
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) evaluate(format string, args ...any) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// await waits until the text of the selected elements holds every part.
func (b *browser) await(selector string, parts ...string) (text string) {
	b.t.Helper()
	script := fmt.Sprintf("[...document.querySelectorAll(%q)].map((one) => one.textContent).join('')", selector)
	harness.Eventually(b.t, func() (err error) {
		text, err = chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
		if err != nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
			return fmt.Errorf("%s reads %.2000q, want %q (error: %v)", selector, text, parts, fmt.Sprint(err))
		}
		return nil
	})
	return text
}

// press works a button or link by keyboard.
func (b *browser) press(label string) {
	b.t.Helper()
	b.awaitValue(fmt.Sprintf("([...document.querySelectorAll('a, button:enabled')].find((one) => one.textContent === %q)?.focus(), document.activeElement.textContent)", label), label)
	b.do(chromedp.KeyEvent("\r"))
}

func (b *browser) set(selector, value string) {
	b.t.Helper()
	b.awaitValue(fmt.Sprintf("document.querySelector(%q) != null", selector), "true")
	b.evaluate(`((control) => {
		control.value = %q;
		for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
	})(document.querySelector(%q))`, value, selector)
}

// visit follows a link, and checks that the page fits its window and made no element of ledger text.
func (b *browser) visit(label string, parts ...string) {
	b.t.Helper()
	b.press(label)
	b.await("main", parts...)
	b.expectFit(label)
}

func (b *browser) signIn(token, want string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS("#account")))
	b.set("#token", token)
	b.press("Use token")
	b.await("#account", want)
}

// atBothWidths runs a journey on a phone and on a desktop. Its open starts the browser.
func atBothWidths(t *testing.T, journey func(t *testing.T, open func(url string) *browser)) {
	for name, width := range map[string]int64{"phone": 360, "desktop": 1280} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var b *browser
			journey(t, func(url string) *browser {
				b = openBrowser(t, url)
				b.resize(width)
				return b
			})
			b.expectNoFaults()
		})
	}
}

func (b *browser) resize(width int64) { b.do(chromedp.EmulateViewport(width, 900)) }

// goTo follows a shared link.
func (b *browser) goTo(fragment string, parts ...string) {
	b.t.Helper()
	b.evaluate("location.hash = %q", fragment)
	b.await("main", parts...)
	b.expectFit(fragment)
}

func (b *browser) expectFit(page string) {
	b.t.Helper()
	if b.evaluate("document.querySelector('main img') || document.documentElement.scrollWidth > document.documentElement.clientWidth") != "false" {
		b.t.Errorf("%s has an image, or is wider than the window", page)
	}
}

// awaitValue waits until a script gives a value.
func (b *browser) awaitValue(script, want string) {
	b.t.Helper()
	harness.Eventually(b.t, func() error {
		if got := b.evaluate("%s", script); got != want {
			return fmt.Errorf("%s is %.2000q, want %q", script, got, want)
		}
		return nil
	})
}

func (b *browser) expectGone(parts ...string) {
	b.t.Helper()
	text := b.evaluate("document.body.textContent")
	for _, part := range parts {
		if strings.Contains(text, part) {
			b.t.Errorf("the page still has %q: %.2000s", part, text)
		}
	}
}

// expectNoFaults ends with a violation of its own, to show that one would have been seen.
func (b *browser) expectNoFaults() {
	b.t.Helper()
	b.evaluate("document.body.setAttribute('style', 'color: red')")
	harness.Eventually(b.t, func() error {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		if len(b.faults) != 1 || !strings.Contains(b.faults[0], "inline style") || b.requests == 0 {
			return fmt.Errorf("want only the test's own violation in %d requests, got %q", b.requests, b.faults)
		}
		return nil
	})
}
