package watch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
)

// folder is where a watch writes.
type folder struct {
	path     string
	timeline *os.File
	// names holds, in lower case, those that are given to a snapshot.
	names map[string]bool
}

var ownNames = []string{Before, Climb, Peak, After}

// spikeName matches the names that the snapshots of lower spikes can get.
var spikeName = regexp.MustCompile(`(?i)^(spike|climb)-[0-9]+$`)

// checkFolder makes sure that a watch would destroy nothing, unless it is allowed to.
// alsoWritten is the files that it will write besides a watch's.
func checkFolder(path string, replace bool, alsoWritten ...string) error {
	for _, file := range append(earlierFiles(path), alsoWritten...) {
		if _, err := os.Lstat(filepath.Join(path, file)); err == nil && !replace {
			return fmt.Errorf("%s has the %s of an earlier watch or hunt; choose another folder, or replace that with --force", path, file)
		}
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return atomicfile.CannotWrite(path, err)
	}
	return nil
}

// makeFreshFolder makes hunt-N in the working folder, where N is higher than that of any other there.
func makeFreshFolder() (string, error) {
	const prefix = "hunt-"
	highest := 0
	entries, _ := os.ReadDir(".") // a folder that cannot be read may still be written
	for _, entry := range entries {
		suffix, isHunt := strings.CutPrefix(entry.Name(), prefix)
		if number, err := strconv.ParseInt(suffix, 10, 24); isHunt && err == nil {
			highest = max(highest, int(number))
		}
	}
	// Another hunt may be starting at the same moment.
	for number := highest + 1; ; number++ {
		path := prefix + strconv.Itoa(number)
		if err := os.Mkdir(path, 0o700); err == nil {
			return path, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("%w; name another folder with --out", atomicfile.CannotWrite(path, err))
		}
	}
}

// earlierFiles is what a watch in the folder wrote, or may have.
func earlierFiles(path string) []string {
	files := []string{TimelineFile}
	for _, name := range ownNames {
		files = append(files, name+snapshotSuffix)
	}
	entries, _ := os.ReadDir(path) // a folder that cannot be read fails later, when it is written
	for _, entry := range entries {
		if name, isSnapshot := strings.CutSuffix(entry.Name(), snapshotSuffix); isSnapshot && spikeName.MatchString(name) {
			files = append(files, entry.Name())
		}
	}
	if info, err := os.Stat(filepath.Join(path, TimelineFile)); err != nil || !info.Mode().IsRegular() {
		return files
	}
	if earlier, err := ReadTimeline(filepath.Join(path, TimelineFile)); err == nil {
		if earlier.IsHunt {
			files = append(files, FindingsFile)
		}
		for _, shot := range earlier.Snapshots {
			if strings.HasSuffix(shot.File, snapshotSuffix) && shot.File == filepath.Base(shot.File) {
				files = append(files, shot.File)
			}
		}
	}
	return files
}

// openFolder clears away the earlier watch, so that none of its snapshots passes for a new one.
func openFolder(path string) (*folder, error) {
	for _, file := range earlierFiles(path) {
		if err := removeSnapshot(filepath.Join(path, file)); err != nil {
			return nil, err
		}
	}
	f := &folder{path: path, names: map[string]bool{}}
	for _, name := range ownNames {
		f.names[name] = true
	}
	var err error
	if f.timeline, err = os.OpenFile(f.file(TimelineFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return nil, atomicfile.CannotWrite(f.file(TimelineFile), err)
	}
	return f, nil
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

// removeSnapshot also removes the file beside it. Neither has to exist.
func removeSnapshot(path string) error {
	for _, file := range []string{path, sidecar.Path(path)} {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return atomicfile.CannotWrite(file, err)
		}
	}
	return nil
}

// move renames a snapshot and the file beside it, or deletes them.
func (f *folder) move(m Move) error {
	from := f.file(m.From)
	if m.To == "" {
		return removeSnapshot(from)
	}
	to := f.file(m.To)
	if err := os.Rename(from, to); err != nil {
		return atomicfile.CannotWrite(to, err)
	}
	err := os.Rename(sidecar.Path(from), sidecar.Path(to))
	if errors.Is(err, fs.ErrNotExist) {
		// That of the snapshot which had the name must not pass for this one's.
		err = os.Remove(sidecar.Path(to))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return atomicfile.CannotWrite(sidecar.Path(to), err)
	}
	return nil
}

// append writes a whole line at once. After a failure it writes no more, so that
// only the last line can be cut short.
func (f *folder) append(e Event) error {
	if f.timeline == nil {
		return nil
	}
	line, err := json.Marshal(e)
	if err == nil {
		_, err = f.timeline.Write(append(line, '\n'))
	}
	if err != nil {
		f.close()
		return fmt.Errorf("%w; make room, or write to another disk", atomicfile.CannotWrite(f.file(TimelineFile), err))
	}
	return nil
}

func (f *folder) close() {
	if f.timeline != nil {
		_ = f.timeline.Close() // nothing is buffered
		f.timeline = nil
	}
}

var (
	unsafeInName  = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[0-9]|lpt[0-9])$`)
)

// claim makes a name that a program asked for into one that is safe and free on any system.
func (f *folder) claim(wantedName string) string {
	const longest = 40
	wantedName = unsafeInName.ReplaceAllString(wantedName, "-")
	wantedName = strings.Trim(wantedName[:min(len(wantedName), longest)], "-")
	if wantedName == "" {
		wantedName = "snapshot"
	}
	if spikeName.MatchString(wantedName) || spikeName.MatchString(wantedName+"-2") {
		wantedName += "-asked"
	}
	taken := func(name string) bool {
		_, err := os.Lstat(f.file(name + snapshotSuffix))
		return err == nil || f.names[strings.ToLower(name)] || windowsDevice.MatchString(name)
	}
	name := wantedName
	for n := 2; taken(name); n++ {
		name = wantedName + "-" + strconv.Itoa(n)
	}
	f.names[strings.ToLower(name)] = true
	return name
}
