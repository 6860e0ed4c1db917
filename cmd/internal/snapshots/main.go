// Command snapshots makes the snapshots in testdata/export anew. It needs Dart 3
// on the PATH, and is run from the root of the repository:
//
//	go run ./cmd/internal/snapshots
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	folder = "testdata/export"
	// A sixteenth of the 36 MiB that the real export had, which leaves the
	// builder's buffer just as empty.
	traceMebibytes = "2.25"
	// The program is a package, so that its classes have URIs without a path.
	packageConfig = `{"configVersion": 2, "packages": [{"name": "trace_export", "rootUri": "lib/", "languageVersion": "3.0"}]}`
)

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	dart, err := exec.LookPath("dart")
	if err != nil {
		return err
	}
	if dart, err = filepath.EvalSymlinks(dart); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "heapsh")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := os.CopyFS(filepath.Join(work, "lib"), os.DirFS(filepath.Join(folder, "lib"))); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, "packages.json"), []byte(packageConfig), 0o600); err != nil {
		return err
	}
	for _, variant := range []string{"unfixed", "fixed"} {
		run := exec.Command(dart, "--packages=packages.json", "lib/dump.dart", variant, traceMebibytes, ".")
		run.Dir = work
		run.Stderr = os.Stderr
		if err := run.Run(); err != nil {
			return fmt.Errorf("dump.dart %s: %w", variant, err)
		}
		for _, moment := range []string{"before", "peak", "after"} {
			if err := pack(filepath.Join(work, variant+"-"+moment+".heapsnapshot"), work, filepath.Dir(filepath.Dir(dart))); err != nil {
				return err
			}
		}
	}
	return nil
}

// pack compresses a snapshot into the repository, without the paths of this
// machine. Each is overwritten in place, because strings state their lengths.
func pack(path string, private ...string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, secret := range private {
		data = bytes.ReplaceAll(data, []byte(secret), []byte("/"+strings.Repeat("x", len(secret)-1)))
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, filepath.Base(path)+".zst"), encoder.EncodeAll(data, nil), 0o644)
}
