package words

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheFileOfAScriptsAddressIsShown(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:pw@acme.example/reset/T0KEN/main.js?key=1#at": "…/main.js",
		"https://acme.example/cart/index.js":                      "…/cart/index.js",
		"http://localhost:5173/node_modules/react/index.js?v=1":   "…/node_modules/react/index.js",
		"https://acme.example/inbox/42?next=a.js":                 "(a page)",
		"https://three.js":                   "(a page)",
		"file:///home/me/payslip.html#march": "(a page)",
		"/home/me/payslip.html":              "(a page)",
		"data:text/javascript,let key=1":     "(a data or blob URL)",
		"file:///app/main.mjs?tenant=acme":   "file:///app/main.mjs",
		"/app/bin/www":                       "/app/bin/www",
		`C:\app\main.js`:                     `C:\app\main.js`,
		"node:events":                        "node:events",
		"":                                   "",
	} {
		assert.Equal(t, want, RedactedScript(address), address)
		assert.Equal(t, want, RedactedScript(want), "a second time")
	}
}
