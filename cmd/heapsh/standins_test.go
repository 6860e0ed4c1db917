package main

// This file has the programs that the tests of hunt find on their PATH.

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// request gets a path from the server that has written its port into the file "port" of a folder.
func request(folder, path string) error {
	port, err := os.ReadFile(filepath.Join(folder, "port"))
	if err != nil {
		return err
	}
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://127.0.0.1:" + string(port) + path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// visitMain is the command "visit PATH", for --do.
func visitMain() {
	if err := request(".", os.Args[1]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// phoneArguments make dart run testdata/hunt/phone with its service on.
func phoneArguments(args ...string) []string {
	app := heaptest.Testdata("hunt", "phone")
	return append([]string{"--enable-vm-service=0", "--no-dds", "--packages=" + filepath.Join(app, "packages.json"), filepath.Join(app, "lib", "main.dart")}, args...)
}

var serviceLine = regexp.MustCompile(`^The Dart VM service is listening on (\S+)`)

// flutterMain stands in for "flutter run -d pixel". Its lines, and its keys, are those of
// resident_runner.dart and daemon.dart in Flutter's tool.
func flutterMain() {
	if !strings.Contains(strings.Join(os.Args, " "), "-d pixel") {
		fmt.Println("More than one device connected; please specify a device with the '-d <deviceId>' flag")
		os.Exit(1)
	}
	fmt.Println("Launching lib/main.dart on Pixel 8 in debug mode...")
	app := exec.Command(cmp.Or(os.Getenv("HEAPSH_DART"), "dart"), phoneArguments()...)
	output, _ := app.StdoutPipe()
	if err := app.Start(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	var url string
	for lines := bufio.NewScanner(output); lines.Scan() && lines.Text() != "flutter: ready"; {
		if found := serviceLine.FindStringSubmatch(lines.Text()); found != nil {
			url = found[1]
		}
	}
	_ = os.WriteFile("url", []byte(url), 0o600)
	socket := strings.Replace(url, "http", "ws", 1) + "ws"
	if os.Args[len(os.Args)-1] == "--machine" {
		fmt.Printf(`[{"event":"app.debugPort","params":{"appId":"1","port":1,"wsUri":%q}}]`+"\n", socket)
	} else {
		fmt.Printf("Flutter run key commands.\nr Hot reload.\nq Quit (terminate the application on the device).\n\n")
		fmt.Printf("A Dart VM Service on Pixel 8 is available at: %s\n", url)
		fmt.Printf("The Flutter DevTools debugger and profiler on Pixel 8 is available at: %sdevtools/?uri=%s\n", url, socket)
	}
	for keys := bufio.NewReader(os.Stdin); ; {
		switch key, err := keys.ReadByte(); {
		case err != nil:
			_ = app.Wait() // The tool does not end with its input.
			return
		case key == 'r':
			fmt.Println("Reloaded 0 libraries in 50ms.")
		case key == 'q':
			_ = app.Process.Kill()
			_ = app.Wait()
			fmt.Println("Application finished.")
			return
		}
	}
}
