package daemons

import (
	"encoding/json"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// announce starts a daemon that knows some services, and writes its file under the id of a process.
func announce(t *testing.T, id int, folder, services string) (visits *atomic.Int32) {
	visits = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		var call struct{ ID json.RawMessage }
		for wsjson.Read(r.Context(), socket, &call) == nil {
			_ = socket.Write(r.Context(), websocket.MessageText, fmt.Appendf(nil, `{"id":%s,"result":{"vmServices":[%s]}}`, call.ID, services))
		}
	}))
	t.Cleanup(server.Close)
	file, err := json.Marshal(map[string]string{"wsUri": strings.Replace(server.URL, "http", "ws", 1) + "/abcdefghijk=", "workspaceRoot": folder})
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filesFolder(), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(filesFolder(), strconv.Itoa(id)), file, 0o600))
	return visits
}

func TestEachAppIsListedOnceByItsBestName(t *testing.T) {
	t.Setenv("DART_DATA_HOME", t.TempDir())
	const phone, server = "ws://127.0.0.1:5001/AAAAAAAAAAA=/ws", "ws://127.0.0.1:5002/BBBBBBBBBBB=/ws"
	announce(t, os.Getpid(), "/projects/shop", `{"uri":"`+phone+`","name":"Kind: Flutter - Device: Pixel - 8 - Package: shop"}`)
	announce(t, os.Getppid(), "/projects/api", `{"uri":"`+phone+`"},{"uri":"`+server+`"},{"uri":"nonsense"}`)
	ofDead := announce(t, math.MaxInt32-3, "/projects/old", `{"uri":"ws://127.0.0.1:5003/CCCCCCCCCCC=/ws"}`)
	require.NoError(t, os.WriteFile(filepath.Join(filesFolder(), "notes.txt"), []byte("{"), 0o600))

	apps, silent := List(t.Context())
	assert.Equal(t, []App{
		{Port: "5002", Name: "api", Folder: "/projects/api", URL: server},
		{Port: "5001", Name: "shop", Device: "Pixel - 8", Folder: "/projects/shop", URL: phone},
	}, apps)
	assert.Zero(t, silent)
	assert.Equal(t, "shop, on Pixel - 8", apps[1].String())
	assert.Zero(t, ofDead.Load(), "another program may have that port now")
}

// Nothing is dialled here: the file and the answer are only read.
func FuzzFileAndAnswer(f *testing.F) {
	f.Add(`{"wsUri":"ws://127.0.0.1:5000/abcdefghijk=","workspaceRoot":"/projects/shop"}`,
		`{"vmServices":[{"uri":"ws://127.0.0.1:5001/AAAAAAAAAAA=/ws","name":"Kind: Flutter - Device: Pixel - Package: shop"}]}`)
	f.Add(`{"wsUri":"ws://127.0.0.1.example:5000/abcdefghijk="}`, `{"vmServices":[{"uri":"nonsense"},{"uri":"ws://[::1]:1/"}]}`)
	f.Fuzz(func(t *testing.T, file, answer string) {
		t.Setenv("DART_DATA_HOME", t.TempDir())
		require.NoError(t, os.MkdirAll(filesFolder(), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(filesFolder(), strconv.Itoa(os.Getpid())), []byte(file), 0o600))
		for _, d := range announced() {
			host := (&url.URL{Host: d.address.String()}).Hostname()
			require.True(t, strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback(), host)
		}
		var listed services
		if json.Unmarshal([]byte(answer), &listed) != nil {
			return
		}
		for _, app := range listed.apps("") {
			require.NotEmpty(t, app.Name)
			require.NotEmpty(t, app.Port)
		}
	})
}
