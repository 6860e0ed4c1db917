package names

import (
	"errors"
	"slices"
	"sort"
	"strings"
)

// InlinedCall is a call that dart2js replaced by the body of the function.
type InlinedCall struct {
	// Function is the one that was called. It can be empty.
	Function string
	// Call is where the call stands in the source. It has no name.
	Call Place
}

// Inlined lists the calls that were inlined at a character offset of the compiled
// JavaScript, the outermost first.
func (m *Map) Inlined(offset int) []InlinedCall {
	after := sort.Search(len(m.inlining), func(i int) bool { return m.inlining[i].start > offset })
	if after == 0 {
		return nil
	}
	var calls []InlinedCall
	for f := m.inlining[after-1].innermost; f != nil; f = f.caller {
		calls = append(calls, f.call)
	}
	slices.Reverse(calls)
	return calls
}

// stretch is the compiled code from an offset up to the next stretch.
type stretch struct {
	start     int
	innermost *frame
}

// frame is the top of a stack of inlined calls.
type frame struct {
	call   InlinedCall
	caller *frame
}

var errDamagedFrames = errors.New("the source map is damaged: its list of inlined calls cannot be read")

// parseFrames reads the changes to the stack of inlined calls. Each is an offset and then
// a comma (pop), a semicolon (pop all), or a push: source, line, column and name. Every
// number is the difference from the last one of its kind.
func parseFrames(text string, files []Source, names []string) ([]stretch, error) {
	var (
		stretches                          []stretch
		current                            stretch
		offset, source, line, column, name int
	)
	in := deltaReader{rest: text}
	for in.rest != "" {
		in.add(&offset)
		switch {
		case in.skip(";"):
			current.innermost = nil
		case in.skip(","):
			if current.innermost != nil {
				current.innermost = current.innermost.caller
			}
		default:
			in.add(&source)
			in.add(&line)
			in.add(&column)
			in.add(&name)
			if source < 0 || source >= len(files) || name < 0 || name >= len(names) || line < 0 {
				return nil, errDamagedFrames
			}
			call := InlinedCall{Function: names[name], Call: Place{Source: files[source], Line: line + 1}}
			current.innermost = &frame{call: call, caller: current.innermost}
		}
		if in.failed || offset < current.start {
			return nil, errDamagedFrames
		}
		current.start = offset
		stretches = append(stretches, current)
	}
	return stretches, nil
}

// deltaReader reads the signed base64 VLQ numbers of source maps.
type deltaReader struct {
	rest   string
	failed bool
}

func (r *deltaReader) skip(mark string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, mark)
	return found
}

// add adds the next number to sum.
func (r *deltaReader) add(sum *int) {
	const (
		digits    = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
		continues = 1 << 5
	)
	value := 0
	for shift := 0; r.rest != "" && shift < 32; shift += 5 {
		digit := strings.IndexByte(digits, r.rest[0])
		if digit < 0 {
			break
		}
		r.rest = r.rest[1:]
		value |= (digit &^ continues) << shift
		if digit&continues != 0 {
			continue
		}
		// The lowest bit is the sign.
		if value&1 == 0 {
			*sum += value >> 1
		} else {
			*sum -= value >> 1
		}
		return
	}
	r.failed = true
}
