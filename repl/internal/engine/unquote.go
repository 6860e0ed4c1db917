package engine

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// scriptSuffix ends the name of a file that is surely meant as a script.
const scriptSuffix = ".heapsh"

var errNotQuoted = errors.New("this line failed; it is not quoted here, since a file whose name does not end in " + scriptSuffix + " may be no script")

// withoutQuotation takes out of an error what the settings do not let it quote.
func (c *call) withoutQuotation(err error) error {
	if _, isRefusal := errors.AsType[*Refusal](err); !isRefusal && c.hidesLine() && !errors.Is(err, errNoSnapshot) {
		return errNotQuoted
	}
	quoting, quotes := errors.AsType[*words.QuotingError](err)
	if !quotes || !c.hidesQuoted(quoting.Quotes) {
		return err
	}
	// The errors around it add the file's name.
	before, after, isWhole := strings.Cut(err.Error(), quoting.Error())
	if !isWhole {
		return errors.New(quoting.Unquoted)
	}
	return errors.New(before + quoting.Unquoted + after)
}

func (c *call) hidesQuoted(quoted words.Quoted) bool {
	if quoted == words.QuotesFile {
		return c.engine.settings.HidesFiles
	}
	return c.engine.settings.Redact
}

// hidesLine reports whether the call's line comes from a file that must not be quoted. Any
// error may repeat a word of it, and "export KEY=value" is even the start of a command.
func (c *call) hidesLine() bool {
	scripts := c.request.scripts
	_, isLine := c.request.Input.(Line)
	return c.engine.settings.HidesFiles && isLine && len(scripts) > 0 && filepath.Ext(scripts[len(scripts)-1]) != scriptSuffix
}
