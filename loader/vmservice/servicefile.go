package vmservice

import (
	"encoding/json"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heapsh/heapsh/loader/internal/dial"
)

// largestServiceFile is far more than a URL takes, and far less than any snapshot.
const largestServiceFile = 4096

// URLInFile is the URL in the file that dart's --write-service-info or flutter's
// --vmservice-out-file wrote. It is "" for any other file.
func URLInFile(path string) string {
	// What is read from a pipe would be lost to the loader.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestServiceFile {
		return ""
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return ""
	}
	text = strings.TrimSpace(text)
	var service struct {
		URI string `json:"uri"`
	}
	if json.Unmarshal([]byte(text), &service) == nil {
		text = service.URI
	}
	if dial.FindURL(text) != text {
		return ""
	}
	return text
}
