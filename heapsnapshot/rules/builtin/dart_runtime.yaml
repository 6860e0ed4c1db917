# What the Dart VM and dart:io keep by themselves. The program cannot reach these registries,
# so the advice says what fills them.
version: 1
language: dart
rules:
  - id: http-profile
    field: static HttpProfiler._profile
    noun: HTTP request
    remark: that the SDK has recorded for DevTools
    excuse: it is not a leak in your code, and a release build does not have it
    fix: >-
      Turn off the recording in the Network tab of DevTools,
      or set HttpClient.enableTimelineLogging to false. While it is on, the SDK keeps every request with its body.

  - id: open-file
    field: static _FileResourceInfo.openFiles
    noun: open file
    fix: Call close() on each RandomAccessFile when it is no longer needed. Outside a release build, the SDK lists it until then.

  - id: open-http-server
    field: static _HttpServer._servers
    noun: open HttpServer
    fix: Call close() on each HttpServer when it is no longer needed. The SDK lists it until then.

  - id: open-web-socket
    field: static _WebSocketImpl._webSockets
    noun: open WebSocket
    fix: Call close() on each WebSocket when it is no longer needed. The SDK lists it until then.

  # What was passed to Isolate.spawn as the function to run.
  - id: isolate-entry
    code: isolate-entry
    made-by: spawn
