# What the Dart VM and dart:io keep by themselves. The program cannot reach these registries,
# so the advice says what fills them.
version: 1
language: dart
rules:
  - id: http-profile
    field: static HttpProfiler._profile
    noun: HTTP request
    remark: that the SDK has recorded for DevTools
    fix: >-
      This is no leak of your code, and a release build does not have it. Turn off the recording in the Network tab of
      DevTools, or set HttpClient.enableTimelineLogging to false. While it is on, the SDK keeps every request with its body.

  - id: open-file
    field: static _FileResourceInfo.openFiles
    noun: open file
    fix: Call close() on each RandomAccessFile once it is done with. Outside a release build, the SDK lists it until then.

  - id: open-http-server
    field: static _HttpServer._servers
    noun: open HttpServer
    fix: Call close() on each HttpServer once it is done with. The SDK lists it until then.

  - id: open-web-socket
    field: static _WebSocketImpl._webSockets
    noun: open WebSocket
    fix: Call close() on each WebSocket once it is done with. The SDK lists it until then.

  # What was passed to Isolate.spawn as the function to run.
  - id: isolate-entry
    code: isolate-entry
    made-by: spawn
