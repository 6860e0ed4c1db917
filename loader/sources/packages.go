package sources

import (
	"bytes"
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// The files of pub only help to find sources, so one that cannot be read counts as missing.

// PackageIn is the name in a folder's pubspec.yaml, or "".
func PackageIn(folder string) string {
	var pubspec struct {
		Name string `yaml:"name"`
	}
	text, err := readSmall(filepath.Join(folder, "pubspec.yaml"))
	if err != nil || yaml.Unmarshal(text, &pubspec) != nil {
		return ""
	}
	return pubspec.Name
}

// readPackageConfig gives the lib folder of each package that a folder uses. As Dart does,
// it takes the nearest package_config.json at or above that, for a workspace has only one.
func readPackageConfig(folder string) map[string]string {
	path, found := findPackageConfig(folder)
	if !found {
		return nil
	}
	var config struct {
		Packages []struct {
			Name       string `json:"name"`
			RootURI    string `json:"rootUri"`
			PackageURI string `json:"packageUri"`
		} `json:"packages"`
	}
	text, err := readSmall(path)
	if err != nil || json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &config) != nil {
		return nil
	}
	base := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	folders := map[string]string{}
	for _, p := range config.Packages {
		root, err := base.Parse(strings.TrimSuffix(p.RootURI, "/") + "/")
		if err != nil {
			continue
		}
		if lib, err := root.Parse(p.PackageURI); err == nil && lib.Scheme == "file" && lib.Host == "" {
			folders[p.Name] = words.FilePath(lib.String())
		}
	}
	return folders
}

func findPackageConfig(folder string) (path string, found bool) {
	folder, err := filepath.Abs(folder)
	for err == nil {
		path = filepath.Join(folder, ".dart_tool", "package_config.json")
		if isRegular(path) {
			return path, true
		}
		if filepath.Dir(folder) == folder {
			break
		}
		folder = filepath.Dir(folder)
	}
	return "", false
}
