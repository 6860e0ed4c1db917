// Command snapshots makes the snapshots in a folder of testdata anew. It needs Dart 3
// on the PATH, and is run from the root of the repository:
//
//	go run ./cmd/internal/snapshots export
//	go run ./cmd/internal/snapshots shop
//	go run ./cmd/internal/snapshots catalog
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

// A sixteenth of the 36 MiB that the real export had, which leaves the builder's
// buffer just as empty.
const traceMebibytes = "2.25"

// program is one that writes snapshots into its working folder.
type program struct {
	// packages makes it a package, so that its classes have URIs without a path.
	packages string
	runs     [][]string
}

var programs = map[string]program{
	"export": {
		packages: `{"name": "trace_export", "rootUri": "lib/", "languageVersion": "3.0"}`,
		runs:     [][]string{{"lib/dump.dart", "unfixed", traceMebibytes, "."}, {"lib/dump.dart", "fixed", traceMebibytes, "."}},
	},
	"catalog": {
		packages: `{"name": "catalog", "rootUri": "lib/", "languageVersion": "3.0"}`,
		runs:     [][]string{{"package:catalog/main.dart", "catalog.heapsnapshot"}},
	},
	"shop": {
		packages: `{"name": "shop", "rootUri": "lib/", "languageVersion": "3.0"}, {"name": "flutter", "rootUri": "flutter/", "languageVersion": "3.0"}`,
		runs:     [][]string{{"package:shop/main.dart", "shop.heapsnapshot"}},
	},
}

func main() {
	if len(os.Args) != 2 || programs[os.Args[1]].runs == nil {
		log.Fatal("usage: snapshots export|shop|catalog")
	}
	if err := generate(filepath.Join("testdata", os.Args[1]), programs[os.Args[1]]); err != nil {
		log.Fatal(err)
	}
}

func generate(folder string, p program) error {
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
	if err := os.CopyFS(work, os.DirFS(folder)); err != nil {
		return err
	}
	config := `{"configVersion": 2, "packages": [` + p.packages + `]}`
	if err := os.WriteFile(filepath.Join(work, "packages.json"), []byte(config), 0o600); err != nil {
		return err
	}
	for _, args := range p.runs {
		run := exec.Command(dart, append([]string{"--packages=packages.json"}, args...)...)
		run.Dir = work
		run.Stderr = os.Stderr
		if err := run.Run(); err != nil {
			return fmt.Errorf("dart %s: %w", strings.Join(args, " "), err)
		}
	}
	written, err := filepath.Glob(filepath.Join(work, "*.heapsnapshot"))
	if err != nil {
		return err
	}
	for _, path := range written {
		if err := pack(path, folder, work, filepath.Dir(filepath.Dir(dart))); err != nil {
			return err
		}
	}
	return nil
}

// pack compresses a snapshot into a folder, without the paths of this machine. Each
// is overwritten in place, because strings state their lengths.
func pack(path, folder string, private ...string) error {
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
