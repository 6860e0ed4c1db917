// Command release builds static archives for Linux, macOS and Windows, and their
// checksums. Run it from the root of the repository:
//
//	go run ./cmd/internal/release
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	out := flag.String("o", "dist", "the folder for the archives")
	targets := flag.String("targets", "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64", "the systems to build for")
	flag.Parse()
	if err := release(*out, strings.Fields(*targets)); err != nil {
		log.Fatal(err)
	}
}

func release(out string, targets []string) error {
	// The version is never typed in, so it cannot differ from the source.
	described, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
	if err != nil {
		return fmt.Errorf("git describe: %w", err)
	}
	version := strings.TrimSpace(string(described))
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		name, data, err := archive(version, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func archive(version, target string) (name string, data []byte, err error) {
	system, architecture, _ := strings.Cut(target, "/")
	stage, err := os.MkdirTemp("", "heapsh-release")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	name = "heapsh-" + version + "-" + system + "-" + architecture
	folder := filepath.Join(stage, name)
	if err := os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs")); err != nil {
		return "", nil, err
	}
	for _, file := range []string{"README.md", "LICENSE"} {
		text, err := os.ReadFile(file)
		if err = errors.Join(err, os.WriteFile(filepath.Join(folder, file), text, 0o644)); err != nil {
			return "", nil, err
		}
	}
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.release="+version, "-o", folder+string(filepath.Separator), "./cmd/heapsh")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	suffix, err := pack(&packed, stage, system == "windows")
	return name + suffix, packed.Bytes(), err
}

func pack(w io.Writer, folder string, asZip bool) (suffix string, err error) {
	if asZip {
		zipped := zip.NewWriter(w)
		return ".zip", errors.Join(zipped.AddFS(os.DirFS(folder)), zipped.Close())
	}
	compressed := gzip.NewWriter(w)
	tarred := tar.NewWriter(compressed)
	return ".tar.gz", errors.Join(tarred.AddFS(os.DirFS(folder)), tarred.Close(), compressed.Close())
}
