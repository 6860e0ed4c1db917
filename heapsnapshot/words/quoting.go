package words

import (
	"errors"
	"fmt"
	"io/fs"
)

// Quoted is what an error quotes.
type Quoted uint8

// The things that an error can quote.
const (
	// QuotesFile is for the contents of a file that is not what it was taken for.
	QuotesFile Quoted = iota
	// QuotesProgram is for the inspected program's data, such as the title of a tab.
	QuotesProgram
)

// QuotingError is an error that quotes what may be secret. That helps the user at the
// terminal, and a front end that answers to someone else says Unquoted in its place.
type QuotingError struct {
	Err      error
	Quotes   Quoted
	Unquoted string
}

func (e *QuotingError) Error() string { return e.Err.Error() }

func (e *QuotingError) Unwrap() error { return e.Err }

// QuotingFile marks an error that quotes a file.
func QuotingFile(err error, unquoted string) error {
	return &QuotingError{Err: err, Quotes: QuotesFile, Unquoted: unquoted}
}

// InFile starts an error with the path of its file, in place of the system's own mention of that.
func InFile(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
