package watch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const maxLine = 1 << 20

// ReadTimeline reads a timeline, or the one in a folder. A last line that was cut
// short is left out, so the watch may still run, or may have been killed.
func ReadTimeline(path string) (*Timeline, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, TimelineFile)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, words.InFile(path, err)
	}
	defer func() { _ = file.Close() }()
	t, err := readTimeline(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

var errNoTimeline = errors.New("this is no timeline; heapsh watch writes one as " + TimelineFile)

func readTimeline(r io.Reader) (*Timeline, error) {
	t := newTimeline()
	lines := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxLine)
	for number, atEnd := 1, false; !atEnd; number++ {
		line, err := lines.ReadSlice('\n')
		atEnd = errors.Is(err, io.EOF)
		if err != nil && !atEnd && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		e, err := parseEvent(line)
		if err == nil && e.Spike != nil && (e.Spike.Number < 1 || e.Spike.Number > len(t.spikes)+1) {
			err = fmt.Errorf("spike %d is out of order", e.Spike.Number)
		}
		switch {
		case t.Version == 0 && (e.Kind != KindStart || e.Start == nil || e.Version < 1):
			return nil, errNoTimeline
		case e.Start != nil && e.Version > Version:
			return nil, fmt.Errorf("this timeline has version %d, and this heapsh reads up to version %d; update heapsh", e.Version, Version)
		case err == nil && t.Version != 0 && e.Kind == KindStart:
			return nil, fmt.Errorf("line %d starts a second timeline; keep each in its own file", number)
		case err == nil:
			t.add(e)
		case !atEnd || t.Version == 0:
			return nil, fmt.Errorf("line %d is damaged: %w", number, err)
		}
	}
	if t.Version == 0 {
		return nil, errNoTimeline
	}
	return t, nil
}

func parseEvent(line []byte) (e Event, err error) {
	err = json.Unmarshal(line, &e)
	switch e.Kind {
	case "", KindStart, KindSample, KindMark, KindSnapshot, KindWarning, KindEnd, KindSpike, KindStall, KindProfile, KindMove, KindPause:
	default:
		// A later version may give the keys of a new kind any meaning.
		return Event{Kind: e.Kind}, nil
	}
	figures := []int64{e.Millis}
	if s := e.Sample; s != nil {
		figures = append(figures, s.Used, s.Capacity, s.External, s.RSS, s.Collections, s.FullCollections)
	}
	if s := e.Spike; s != nil {
		figures = append(figures, s.LowMillis, s.LowBytes, s.HighMillis, s.HighBytes, s.OtherBytes, s.FellMillis, s.CollectedBytes)
	}
	if s := e.Stall; s != nil {
		figures = append(figures, s.FromMillis, s.ToMillis, s.AllocatedBytes)
	}
	if p := e.Pause; p != nil {
		for _, local := range p.Locals {
			figures = append(figures, local.Length, local.Bytes, local.BufferBytes, int64(local.Call), int64(len(p.Stack)-1-local.Call))
		}
	}
	if e.Profile != nil && err == nil {
		err = e.Profile.check()
	}
	for _, n := range figures {
		if n < 0 || n > maxFigure {
			return e, fmt.Errorf("%d is out of range", n)
		}
	}
	return e, err
}
