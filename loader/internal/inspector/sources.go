package inspector

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	cdpio "github.com/chromedp/cdproto/io"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/dial"
	"github.com/heapsh/heapsh/loader/internal/names"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// maxSourceBytes is above the script, and the source map, of a large app.
const maxSourceBytes = 256 << 20

// sources gets the scripts that a profile names, and their source maps. A file is read
// only if the program runs on this machine. What a page was served is fetched by its
// browser, so that heapsh itself connects to nothing else.
type sources struct {
	target *Target
	// given is the user's source map, if any.
	given *names.Map

	// mu guards what has been read. A pause and a profile can want it at the same time.
	mu      sync.Mutex
	scripts map[string]*script
	modules map[string]*module
	frames  map[callSite][]target.Frame
	// noMap says, by location, why a Dart program has no map, until the user has been warned.
	noMap map[string]error
}

func newSources(t *Target) *sources {
	return &sources{target: t, scripts: map[string]*script{}, modules: map[string]*module{}, frames: map[callSite][]target.Frame{}, noMap: map[string]error{}}
}

// readGivenMap must come before any frame is named.
func (s *sources) readGivenMap() (err error) {
	if path := s.target.options.SourceMap; path != "" {
		s.given, err = names.Read(path)
	}
	return err
}

// scriptAt is for a script whose functions are to be named.
func (s *sources) scriptAt(ctx context.Context, location string) *script {
	defer s.warnOfNoMap(location)
	return s.loadScript(ctx, location)
}

func (s *sources) loadScript(ctx context.Context, location string) *script {
	if known := s.scripts[location]; known != nil {
		return known
	}
	text, _ := s.read(ctx, location) // without it, a frame has its function's first line
	found := newScript(string(text))
	s.scripts[location] = found
	if s.given != nil && (found.isDart && s.given.IsDart && s.given.Kind == names.JavaScript || s.isGivenFor(location)) {
		found.sourceMap = s.given
		found.isDart = s.given.IsDart
		return found
	}
	var err error
	reference := sourceMapURLIn(found.text)
	if found.isDart || strings.HasSuffix(withoutQuery(location), ".dart.js") {
		reference = cmp.Or(reference, mapBeside(location))
	}
	found.sourceMap, err = s.readSourceMap(ctx, location, reference)
	if err != nil && found.isDart {
		s.noMap[location] = err
	}
	return found
}

// isGivenFor reports whether the user's source map is named after a script or a module.
func (s *sources) isGivenFor(location string) bool {
	return strings.HasPrefix(filepath.Base(s.target.options.SourceMap), lastSegment(location)+".map")
}

func (s *sources) warnOfNoMap(location string) {
	cause := s.noMap[location]
	if cause == nil {
		return
	}
	delete(s.noMap, location)
	s.target.options.Warn(fmt.Sprintf("the functions of %s keep their compiled names, and Dart's own libraries count as the program: %v; "+
		"give its source map with --names", words.Clip(lastSegment(location), 60), cause))
}

func lastSegment(location string) string {
	location = withoutQuery(location)
	return location[strings.LastIndexAny(location, `/\`)+1:]
}

// mapBeside is where Dart's compilers put a map. A deployment often strips the reference to it.
func mapBeside(location string) string { return lastSegment(location) + ".map" }

// sourceMapURLIn is what a script's last comment of that kind says, or "".
func sourceMapURLIn(text string) string {
	const comment = "//# sourceMappingURL="
	at := strings.LastIndex(text, comment)
	if at < 0 {
		return ""
	}
	reference, _, _ := strings.Cut(text[at+len(comment):], "\n")
	return strings.TrimSpace(reference)
}

// readSourceMap follows what a script or module says of its map, but to no other site than its own.
func (s *sources) readSourceMap(ctx context.Context, location, reference string) (*names.Map, error) {
	if reference == "" {
		return nil, errors.New("it names no source map")
	}
	if inline, isInline := strings.CutPrefix(reference, "data:"); isInline {
		return names.Parse(inlineData(inline), s.folderOf(location))
	}
	base, err := url.Parse(location)
	if filepath.IsAbs(location) {
		base, err = &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(location), "/")}, nil
	}
	var address *url.URL
	if err == nil {
		address, err = base.Parse(reference)
	}
	if err != nil || address.Scheme != base.Scheme || address.Host != base.Host {
		return nil, errors.New("its source map is on another site")
	}
	data, err := s.read(ctx, address.String())
	if err != nil {
		return nil, errors.New("its source map could not be read")
	}
	return names.Parse(bytes.NewReader(data), s.folderOf(address.String()))
}

// inlineData reads what follows "data:" in a URL.
func inlineData(inline string) io.Reader {
	mediaType, data, _ := strings.Cut(inline, ",")
	if strings.HasSuffix(mediaType, ";base64") {
		return base64.NewDecoder(base64.StdEncoding, strings.NewReader(data))
	}
	text, _ := url.PathUnescape(data) // A fault leaves it empty, which is no map.
	return strings.NewReader(text)
}

// isLocal reports whether a path that the program names is one on this machine.
func (s *sources) isLocal(path string) bool {
	return filepath.IsAbs(path) && dial.IsLoopback(s.target.entry.socket.Host)
}

// folderOf is "" for what is no file on this machine.
func (s *sources) folderOf(location string) string {
	if path := fileOf(location); s.isLocal(path) {
		return filepath.Dir(path)
	}
	return ""
}

// fileOf is a path for a file's URL, and any other without its query, which can hold a secret.
func fileOf(location string) string {
	if strings.HasPrefix(location, "file:") {
		return words.FilePath(location)
	}
	location = withoutQuery(location)
	return words.Clip(location, 300)
}

func (s *sources) read(ctx context.Context, location string) ([]byte, error) {
	path := fileOf(location)
	if s.isLocal(path) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
			return nil, errNoSource
		}
		return os.ReadFile(path)
	}
	address, err := url.Parse(location)
	if err != nil || !s.target.entry.isTab() || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errNoSource
	}
	return s.fetch(ctx, location)
}

var errNoSource = errors.New("the source is not at hand")

// resourceRequest and resource are the few keys needed of Network.loadNetworkResource, whose package is large.
type resourceRequest struct {
	FrameID string `json:"frameId"`
	URL     string `json:"url"`
	Options struct {
		DisableCache       bool `json:"disableCache"`
		IncludeCredentials bool `json:"includeCredentials"`
	} `json:"options"`
}

type resource struct {
	Resource struct {
		Stream cdpio.StreamHandle `json:"stream"`
	} `json:"resource"`
}

var loadResource = cdp.Command[resourceRequest, resource]{Method: "Network.loadNetworkResource"}

func (s *sources) fetch(ctx context.Context, location string) ([]byte, error) {
	session := s.target.session
	// A tab's main frame has the tab's id.
	loaded, err := call(ctx, session, loadResource, resourceRequest{FrameID: s.target.entry.ID, URL: location})
	stream := loaded.Resource.Stream
	if err != nil || stream == "" {
		return nil, errNoSource
	}
	defer send(session, cdpio.Close, cdpio.CloseParams{Handle: stream})
	var data []byte
	for len(data) <= maxSourceBytes {
		part, err := call(ctx, session, readStream, cdpio.ReadParams{Handle: stream})
		if err == nil && part.IsBase64 {
			data, err = base64.StdEncoding.AppendDecode(data, []byte(part.Data))
		} else {
			data = append(data, part.Data...)
		}
		if err != nil || part.EOF || part.Data == "" {
			return data, err
		}
	}
	return nil, errNoSource
}

type streamPart struct {
	IsBase64 bool   `json:"base64Encoded"`
	Data     string `json:"data"`
	EOF      bool   `json:"eof"`
}

var readStream = cdp.Command[cdpio.ReadParams, streamPart]{Method: cdpio.CommandRead}
